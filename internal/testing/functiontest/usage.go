package functiontest

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Process is what Linux's /proc says of a process. Elsewhere no process is found.
type Process struct {
	ID, Parent int
	// CPU is user and system time, with that of the children that have ended.
	CPU time.Duration
}

// Family returns a process and then its living children.
func Family(id int) []Process {
	parent, ok := Inspect(id)
	if !ok {
		return nil
	}
	family := []Process{parent}
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		other, _ := strconv.Atoi(filepath.Base(folder))
		if p, ok := Inspect(other); ok && p.Parent == id {
			family = append(family, p)
		}
	}
	return family
}

// Inspect returns a process if it is alive.
func Inspect(id int) (Process, bool) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
	if err != nil {
		return Process{}, false
	}
	// See proc_pid_stat(5). These fields start at the third, after the program's name.
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) < 15 || fields[0] == "Z" {
		return Process{}, false
	}
	p := Process{ID: id}
	p.Parent, _ = strconv.Atoi(fields[1])
	for _, field := range fields[11:15] {
		ticks, _ := strconv.Atoi(field)
		p.CPU += time.Duration(ticks) * 10 * time.Millisecond
	}
	return p, true
}
