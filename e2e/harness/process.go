package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// patience is generous because the tests also run on small, busy machines.
const patience = 3 * time.Minute

// Process is a running program whose output goes to a file.
type Process struct {
	cmd   *exec.Cmd
	log   string
	ended chan struct{}
}

// Background runs a command until the test ends, and shows the end of its output if the test failed.
func Background(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p, err := start(t.TempDir(), cmd)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		p.Stop()
		if t.Failed() {
			t.Logf("%s:\n%s", filepath.Base(cmd.Path), p.tail())
		}
	})
	return p
}

func start(dir string, cmd *exec.Cmd) (*Process, error) {
	log, err := os.Create(filepath.Join(dir, filepath.Base(cmd.Path)+".log"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	cmd.Stdout, cmd.Stderr = log, log
	endWithParent(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, log: log.Name(), ended: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // A killed program ends with an error.
		close(p.ended)
	}()
	return p, nil
}

// Stop kills the process and waits for it.
func (p *Process) Stop() {
	_ = p.cmd.Process.Kill() // It may have ended already.
	<-p.ended
}

// Output returns what the process has printed so far.
func (p *Process) Output() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

func (p *Process) tail() string {
	lines := strings.Split(p.Output(), "\n")
	return strings.Join(lines[max(0, len(lines)-30):], "\n")
}

// await polls until ready succeeds, and gives up at once if the process ends.
func (p *Process) await(ready func() error) error {
	deadline := time.After(patience)
	for {
		err := ready()
		if err == nil {
			return nil
		}
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-p.ended:
		case <-deadline:
		}
		return fmt.Errorf("%s did not come up: %w\n%s", filepath.Base(p.cmd.Path), err, p.tail())
	}
}

// Eventually polls until check succeeds, and fails the test with its last error if it never does.
func Eventually(t testing.TB, what string, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("waiting for %s: %v", what, err)
		}
		time.Sleep(100 * time.Millisecond)
	}
}
