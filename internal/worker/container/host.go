// Package container runs composition functions from their images, in Docker or Podman.
//
// cuegate fetches an image itself, adds the relay as its entry point, and loads it into the engine
// (image.go). The container has no network and no mount. It is spoken to through the standard input and
// output of `docker run`, and ends when that input closes (process.go), so none outlives this process.
package container

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/cuegate/cuegate/internal/crossplane/fnclient"
	"github.com/cuegate/cuegate/internal/registry/oci"
)

// Options bound what a function may use.
type Options struct {
	// Engine is one of Engines, or "" for the first that works.
	Engine string
	// Timeout bounds one call, and Memory a container's bytes.
	Timeout time.Duration
	Memory  uint64
}

// Host makes the calls of one run. It starts each function when it is first called.
type Host struct {
	ctx      context.Context
	options  Options
	registry *oci.Client
	engine   func() (engine, error)

	mu    sync.Mutex
	slots map[string]*slot
}

// slot is the container of one image. It takes one call at a time, so that a crash or a hang
// is charged to the call that caused it.
type slot struct {
	sync.Mutex
	// image is its name in the engine.
	image   string
	running *process
	// failure is the answer to every call, once the function could not be started.
	failure *fnclient.Answer
}

// NewHost returns a host whose containers end with ctx, or with this process.
func NewHost(ctx context.Context, registry *oci.Client, options Options) *Host {
	h := &Host{ctx: ctx, options: options, registry: registry, slots: map[string]*slot{}}
	h.engine = sync.OnceValues(func() (engine, error) { return findEngine(ctx, options.Engine) })
	return h
}

// Call is a fnclient.Caller. It does not ask whether an image is allowed.
func (h *Host) Call(call fnclient.Call) fnclient.Answer {
	if call.Image == "" {
		return h.callAddress(call)
	}
	s := h.slotOf(call.Image)
	s.Lock()
	defer s.Unlock()
	if s.running == nil && s.failure == nil {
		s.failure = h.start(s, call.Image)
	}
	if s.failure != nil {
		return *s.failure
	}
	answer := s.running.client.Run(h.ctx, call.Request, h.options.Timeout)
	if answer.Fault == fnclient.Crashed || answer.Fault == fnclient.TimedOut {
		s.running.client.Close()
		s.running.stop()
		if answer.Fault == fnclient.Crashed {
			answer.Detail = s.running.log.String()
		}
		s.running = nil
	}
	return answer
}

func (h *Host) slotOf(image string) *slot {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.slots[image] == nil {
		h.slots[image] = &slot{}
	}
	return h.slots[image]
}

// start gives a slot its container, or returns why it cannot.
func (h *Host) start(s *slot, image string) *fnclient.Answer {
	engine, err := h.engine()
	if err == nil && s.image == "" {
		s.image, err = engine.load(h.ctx, h.registry, image)
	}
	if err == nil {
		s.running, err = engine.run(h.ctx, s.image, h.options.Memory)
	}
	if err == nil {
		return nil
	}
	if log, isOwn := errors.AsType[neverListened](err); isOwn {
		return &fnclient.Answer{Fault: fnclient.NeverListened, Detail: string(log)}
	}
	return &fnclient.Answer{Fault: fnclient.Unavailable, Detail: err.Error()}
}

// callAddress calls a function that someone runs already.
func (h *Host) callAddress(call fnclient.Call) fnclient.Answer {
	dialer := net.Dialer{Timeout: h.options.Timeout}
	conn, err := dialer.DialContext(h.ctx, "tcp", call.Address)
	if err != nil {
		return fnclient.Answer{Fault: fnclient.Unavailable, Detail: fmt.Sprintf("nothing listens at %s", call.Address)}
	}
	client, err := fnclient.New(conn)
	if err != nil {
		return fnclient.Answer{Fault: fnclient.Unavailable, Detail: err.Error()}
	}
	defer client.Close()
	answer := client.Run(h.ctx, call.Request, h.options.Timeout)
	if answer.Fault == fnclient.Crashed {
		answer.Detail = fmt.Sprintf("the connection to %s was closed; see its log, and that it runs with --insecure", call.Address)
	}
	return answer
}

// Close returns once every container is removed.
func (h *Host) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	var stopping sync.WaitGroup
	for _, s := range h.slots {
		stopping.Go(func() {
			s.Lock()
			defer s.Unlock()
			if s.running != nil {
				s.running.client.Close()
				s.running.stop()
			}
			s.running = nil
			s.failure = &fnclient.Answer{Fault: fnclient.Unavailable, Detail: "the run has ended"}
		})
	}
	stopping.Wait()
}
