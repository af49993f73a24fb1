//go:build !linux

package main

import "os"

// peakMemory only lets the package compile: the program refuses to run outside Linux.
func peakMemory(*os.ProcessState) int64 { return 0 }
