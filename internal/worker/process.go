package worker

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// process is the server's end of one worker.
type process struct {
	cmd     *exec.Cmd
	stdin   io.Writer
	orders  *gob.Encoder
	answers *gob.Decoder
	stderr  *head
	// held is its memory after its last job.
	held int64
	// used is set once it has rendered, so that it holds more than the next job needs.
	used bool
}

func start(command []string) (*process, error) {
	p := &process{cmd: exec.Command(command[0], command[1:]...), stderr: &head{}}
	p.cmd.Stderr = p.stderr
	in, err := p.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.stdin = in
	p.orders = gob.NewEncoder(in)
	p.answers = gob.NewDecoder(out)
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	// If Linux must kill for memory after all, it is to take a worker and not the server. Other systems have no such file.
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", p.cmd.Process.Pid), []byte("1000"), 0)
	return p, nil
}

// errNotAccepted means that a worker was dead already, so the job is not to blame.
var errNotAccepted = errors.New("the worker ended before it took the call")

func (p *process) exchange(o order, request []byte) (answer, error) {
	o.RequestSize = len(request)
	if p.orders.Encode(o) != nil {
		return answer{}, errNotAccepted
	}
	var accepted bool
	if _, err := p.stdin.Write(request); err != nil || p.answers.Decode(&accepted) != nil {
		return answer{}, errNotAccepted
	}
	var a answer
	err := p.answers.Decode(&a)
	return a, err
}

// kill may be called from any goroutine. It makes a pending exchange fail.
func (p *process) kill() { _ = p.cmd.Process.Kill() }

// stop ends the worker and waits until it is gone.
func (p *process) stop() {
	p.kill()
	_ = p.cmd.Wait()
}

// memory returns the bytes that the worker alone holds. Outside Linux it is unknown, and zero.
func (p *process) memory() int64 {
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", p.cmd.Process.Pid))
	if err != nil {
		return 0
	}
	var size, resident, shared int64
	if _, err := fmt.Fscan(bytes.NewReader(statm), &size, &resident, &shared); err != nil {
		return 0
	}
	return (resident - shared) * int64(os.Getpagesize())
}

// head keeps the start of a worker's standard error. It is searched, never shown: a panic may quote a secret.
type head struct{ text []byte }

func (h *head) Write(p []byte) (int, error) {
	const maxBytes = 4096
	h.text = append(h.text, p[:min(len(p), maxBytes-len(h.text))]...)
	return len(p), nil
}

func (h *head) mentions(phrase string) bool { return bytes.Contains(h.text, []byte(phrase)) }
