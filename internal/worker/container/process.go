package container

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cuegate/cuegate/internal/crossplane/fnclient"
	"github.com/cuegate/cuegate/internal/worker/container/relay"
)

const (
	startTimeout = time.Minute
	// stopTimeout is how long a container may take to end by itself, before it is removed by force.
	stopTimeout = 10 * time.Second
)

// process is one `docker run`.
type process struct {
	engine engine
	name   string
	cmd    *exec.Cmd
	input  io.WriteCloser
	client *fnclient.Client
	// log has what the engine and the function printed. It may be read once stop has returned.
	log  tail
	stop func()
}

// neverListened is the error of a function that did not start to serve. It holds the function's log.
type neverListened string

func (log neverListened) Error() string { return string(log) }

// runArguments are the same for both engines.
func runArguments(name, image string, memory uint64) []string {
	limit := strconv.FormatUint(memory, 10)
	return []string{
		"run", "--rm", "--interactive", "--name", name, "--pull", "never",
		"--network", "none",
		// KCL and Python write to /tmp. What they put there counts as memory.
		"--read-only", "--tmpfs", "/tmp:rw,nosuid,nodev,exec,mode=1777",
		// Crossplane's Deployment has this user.
		"--user", "2000:2000", "--cap-drop", "all", "--security-opt", "no-new-privileges",
		"--memory", limit, "--memory-swap", limit, "--pids-limit", "1024",
		// Podman's defaults are above what a nested container may have.
		"--ulimit", "nofile=1024:1024", "--ulimit", "nproc=4096:4096",
		// The output is the function's answers, which may hold secrets.
		"--log-driver", "none",
		image,
	}
}

// run starts a container, and returns once its function listens.
func (e engine) run(ctx context.Context, image string, memory uint64) (*process, error) {
	p := &process{engine: e, name: "cuegate-" + strings.ToLower(rand.Text())}
	p.stop = sync.OnceFunc(p.end)
	p.cmd = exec.Command(string(e), runArguments(p.name, image, memory)...)
	p.cmd.Stderr = &p.log
	p.cmd.WaitDelay = stopTimeout
	shield(p.cmd)
	output, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if p.input, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, p.stop)
	if err := p.awaitReady(output); err != nil {
		return nil, err
	}

	ours, theirs := net.Pipe()
	go func() { _, _ = io.Copy(p.input, theirs) }() // either side's end shows in the calls
	go func() {
		_, _ = io.Copy(theirs, output)
		_ = theirs.Close()
	}()
	if p.client, err = fnclient.New(ours); err != nil {
		p.stop()
		return nil, err
	}
	return p, nil
}

func (p *process) awaitReady(output io.Reader) error {
	timer := time.AfterFunc(startTimeout, p.stop)
	first := make([]byte, 1)
	_, err := io.ReadFull(output, first)
	inTime := timer.Stop()
	if err == nil && first[0] == relay.Ready && inTime {
		return nil
	}
	p.stop()
	switch {
	case !inTime:
		return neverListened(fmt.Sprintf("%s\nnothing listened on port %d after %s", &p.log, port, startTimeout))
	case p.cmd.ProcessState.ExitCode() == relay.ExitEnded:
		return neverListened(p.log.String())
	}
	return p.engine.failed("run", &exec.ExitError{ProcessState: p.cmd.ProcessState}, p.log.String())
}

// end closes the relay's input. The container then exits, and the engine removes it.
func (p *process) end() {
	_ = p.input.Close()
	timer := time.AfterFunc(stopTimeout, func() {
		_ = p.engine.ask(context.Background(), "rm", "--force", p.name) // nothing else can be tried
		_ = p.cmd.Process.Kill()
	})
	defer timer.Stop()
	_ = p.cmd.Wait() // the log says more than the exit status
}

// tail keeps the end of a log.
type tail struct{ kept []byte }

func (t *tail) Write(text []byte) (int, error) {
	const size = 32 << 10
	t.kept = append(t.kept, text...)
	t.kept = t.kept[max(0, len(t.kept)-size):]
	return len(text), nil
}

func (t *tail) String() string { return string(t.kept) }
