// Package podman runs a function in a container that is set up like its pod. It needs podman, runc and root.
package podman

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Store is Podman's state in a folder of its own, so that the machine's images and containers are left alone.
type Store string

// Usable returns why containers cannot be run here, or nil.
func Usable() error {
	for _, program := range []string{"podman", "runc"} {
		if _, err := exec.LookPath(program); err != nil {
			return err
		}
	}
	// In a user namespace, root can set neither another user nor a memory limit.
	users, err := os.ReadFile("/proc/self/uid_map")
	if err != nil || os.Geteuid() != 0 || !strings.Contains(string(users), "4294967295") {
		return ErrNotRoot
	}
	return nil
}

// ErrNotRoot is the one reason of Usable that installing something does not remove.
var ErrNotRoot = errors.New("a container with a user and a memory limit needs root")

// Command returns the start of a command line that uses the store.
func (s Store) Command() []string {
	dir := string(s)
	return []string{
		"podman",
		"--root", filepath.Join(dir, "root"), "--runroot", filepath.Join(dir, "run"), "--tmpdir", filepath.Join(dir, "tmp"),
		"--storage-driver", "vfs", "--runtime", "runc", "--cgroup-manager", "cgroupfs", "--events-backend", "none",
	}
}

// Run runs a command of podman, and returns its trimmed output.
func (s Store) Run(args ...string) (string, error) {
	var stderr bytes.Buffer
	command := append(s.Command(), args...)
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("podman %s: %w\n%s", args[0], err, &stderr)
	}
	if args[0] == "logs" {
		out = append(out, stderr.Bytes()...)
	}
	return strings.TrimSpace(string(out)), nil
}

// NewStore returns an empty store. Its path is short, since Podman limits that.
func NewStore() (Store, error) {
	dir, err := os.MkdirTemp("/tmp", "podman")
	return Store(dir), err
}

// Remove ends the store's containers, and deletes it.
func (s Store) Remove() error {
	_, err := s.Run("rm", "--all", "--force", "--time", "0")
	return errors.Join(err, os.RemoveAll(string(s)))
}

// MemoryLimit is that of every container, in MiB.
const MemoryLimit = 256

// Start runs a container in the background, on this process's network, and returns its ID.
// The arguments are further options of `podman run`, and then what to run.
func (s Store) Start(args ...string) (string, error) {
	limit := fmt.Sprint(MemoryLimit, "m")
	return s.Run(append([]string{
		"run", "--detach", "--network", "host", "--pull", "never", "--http-proxy=false", "--log-driver", "k8s-file",
		// Crossplane's Deployment has this user. A pod's read-only root has no /tmp of its own, and no swap.
		"--user", "2000:2000", "--read-only", "--read-only-tmpfs=false", "--memory", limit, "--memory-swap", limit,
		"--cap-drop", "all", "--security-opt", "no-new-privileges",
		// Podman's defaults are above what a nested container may have.
		"--ulimit", "nofile=1024:1024", "--ulimit", "nproc=1024:1024",
	}, args...)...)
}
