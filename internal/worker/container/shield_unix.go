//go:build unix

package container

import (
	"os/exec"
	"syscall"
)

// shield keeps Ctrl-C from the engine's client. Ended between creating a container and starting it,
// the client would leave it behind.
func shield(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
