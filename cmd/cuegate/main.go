// Command cuegate checks, tests and publishes Crossplane APIs that are written as CUE modules.
package main

import "github.com/cuegate/cuegate/internal/cli"

func main() { cli.Main() }
