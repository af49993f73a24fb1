package server

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/registry/oci"
)

// limitFiles hold a container's memory limit, under cgroup v2 and v1.
var limitFiles = []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}

// containerLimit returns the memory limit in MiB, or 0 where there is none.
func containerLimit(files []string) int {
	// Without a limit, v2 has "max" and v1 a huge number.
	const noLimit = 1 << 50
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			continue
		}
		limit, err := strconv.ParseInt(strings.TrimSpace(string(data)), 10, 64)
		if err == nil && limit < noLimit {
			return int(limit >> 20)
		}
	}
	return 0
}

// shares divides the memory of the function, in MiB.
type shares struct {
	request, backlog, worker int
	// server and workers are 0 where there is no bound.
	server, workers int
}

func divide(limit int) shares {
	s := shares{request: 32, backlog: 256, worker: 1024}
	if limit == 0 {
		return s
	}
	// own is the server's memory beside its backlog. margin is the kernel's, and what a render takes between two looks at it.
	const own, margin, leastForWorkers = 24, 16, 32
	s.request = min(s.request, max(limit/32, 4))
	s.backlog = min(s.backlog, limit/8)
	s.server = own + s.backlog
	s.workers = max(limit-s.server-margin, leastForWorkers)
	s.worker = min(s.worker, s.workers)
	return s
}

// sharedMemory is writable in every pod, whatever its root is. It is 64 MiB large, and counts as memory.
const (
	sharedMemory     = "/dev/shm"
	sharedMemoryRoom = 16 << 20
)

// findCache makes sure that there is a folder for modules, before the first call needs one.
func (c *Config) findCache() error {
	_, err := oci.CacheDir(c.CacheDir)
	if err == nil {
		return nil
	}
	dir := filepath.Join(sharedMemory, fmt.Sprint("cuegate-cache-", os.Getuid()))
	_ = os.Mkdir(dir, 0o700) // it outlives a restart of the container
	// Only its owner can change a folder's mode.
	if os.Chmod(dir, 0o700) == nil {
		c.CacheDir = dir
		c.MaxCacheSize = min(c.MaxCacheSize, sharedMemoryRoom)
		return nil
	}
	if source.Exists(c.EmbeddedDir) {
		return nil
	}
	return err
}
