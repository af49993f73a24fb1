package server_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/internal/testing/functiontest"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
)

// slow is data that takes longer with spec.n and little memory: n = 100 would take hours.
const slow = `let r = list.Range(0, input.spec.n, 1), size: "\(len([for a in r for b in r for c in r for d in r for e in r if a < 0 {0}]))"`

// serveSlow returns a server and a module that renders "done", after a time that spec.n sets.
func serveSlow(t *testing.T, settings ...string) (*server, *registrytest.Registry, function.Input) {
	t.Helper()
	registry := registrytest.New(t, registrytest.Options{})
	step := pinned(registry.PushFiles(t, module("slow", `value: "done", `+slow), "v0.1.0"))
	return serve(t, registry, append([]string{"--render-timeout=1h"}, settings...)...), registry, step
}

var quick, endless = object{"n": 1}, object{"n": 100}

func TestACancelledRenderIsStopped(t *testing.T) {
	s, _, step := serveSlow(t)
	ctx, cancel := context.WithCancel(t.Context())
	var call sync.WaitGroup
	call.Go(func() {
		if _, err := s.try(ctx, request(step, endless)); status.Code(err) != codes.Canceled {
			t.Errorf("got %v", err)
		}
	})
	worker := s.awaitBusy(1)[0]
	cancel()
	call.Wait()
	awaitGone(t, worker)
	s.expect(request(step, quick), "done")
}

func TestARenderHasADeadline(t *testing.T) {
	s, _, step := serveSlow(t, "--render-timeout=300ms")
	s.expectFatal(request(step, endless), "longer than the limit of 300ms")
	if left := s.workers(); len(left) > 0 {
		t.Errorf("still running: %v", left)
	}
}

func TestARunawayModuleFailsOnlyItsOwnCall(t *testing.T) {
	var doubling, chain strings.Builder
	for i := range 40 {
		fmt.Fprintf(&doubling, "_s%d: _s%d + _s%[2]d\n", i+1, i)
	}
	for i := range 20_000 {
		fmt.Fprintf(&chain, "_r%d: _r%d + 1\n", i, i+1)
	}
	registry := registrytest.New(t, registrytest.Options{})
	s := serve(t, registry, "--max-memory=128", "--render-timeout=1h")
	healthy := request(pinned(push(t, registry, "a")), nil)
	for name, c := range map[string]struct{ data, want string }{
		"range":    {`value: "\(len(list.Range(0, input.spec.n, 1)))"`, "more memory than the limit of 128 MiB"},
		"doubling": {"value: _s40, _s0: input.metadata.name\n" + doubling.String(), "more memory than the limit of 128 MiB"},
		"stack":    {`value: "\(_r0)", _r20000: input.spec.n` + "\n" + chain.String(), "the stack overflowed"},
		"cycle":    {`if input.spec.n > 0 {a: b: a}`, "structural cycle"},
	} {
		runaway := pinned(registry.PushFiles(t, module(name, c.data), "v0.1.0"))
		var call sync.WaitGroup
		call.Go(func() { s.expectFatal(request(runaway, object{"n": 100_000_000}), c.want) })
		s.expect(healthy, "a")
		call.Wait()
		s.expect(healthy, "a")
	}
}

func TestModulesThatHangLeaveAWorkerForOthers(t *testing.T) {
	s, registry, _ := serveSlow(t, "--workers=1")
	ctx, cancel := context.WithCancel(t.Context())
	var calls sync.WaitGroup
	for i := range 4 {
		step := pinned(registry.PushFiles(t, module(fmt.Sprint("hangs", i), slow), "v0.1.0"))
		for range 2 {
			calls.Go(func() { _, _ = s.try(ctx, request(step, endless)) })
		}
	}
	s.awaitBusy(2)
	s.expect(request(pinned(push(t, registry, "a")), nil), "a")
	cancel()
	calls.Wait()
}

func TestAWorkerEvictsModulesAndLivesOn(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	s := serve(t, registry, "--max-memory=64")
	// A loaded module keeps its text several times over, so these are far more than fit.
	padding := strings.Repeat("// "+strings.Repeat("x", 1000)+"\n", 2000)
	var steps []function.Input
	for i := range 16 {
		steps = append(steps, pinned(registry.PushFiles(t, module(fmt.Sprint("large", i), padding+`value: "done"`), "v0.1.0")))
	}
	s.expect(request(steps[0], nil), "done")
	first := s.workers()[0].ID
	for _, step := range append(steps, steps[:4]...) {
		s.expect(request(step, nil), "done")
	}
	if workers := s.workers(); len(workers) != 1 || workers[0].ID != first {
		t.Errorf("the workers are now %v, and were %d", workers, first)
	}
}

func TestRequestsPastTheBacklogAreRefused(t *testing.T) {
	s, _, step := serveSlow(t, "--memory-limit=128", "--workers=1")
	s.expect(request(step, quick), "done")
	// The worker is frozen, and the module may have no other, so nothing leaves the backlog.
	worker := s.workers()[0].ID
	signal(t, worker, syscall.SIGSTOP)
	large := request(step, object{"n": 1, "padding": strings.Repeat("x", 3<<20)})
	const sent, fit = 12, 5
	outcomes := make(chan codes.Code, sent)
	for range sent {
		go func() {
			_, err := s.try(t.Context(), large)
			outcomes <- status.Code(err)
		}()
	}
	for i := range sent {
		want := codes.ResourceExhausted
		if i >= sent-fit {
			want = codes.OK
		}
		if i == sent-fit {
			signal(t, worker, syscall.SIGCONT)
		}
		if got := <-outcomes; got != want {
			t.Fatalf("answer %d is %v, want %v", i, got, want)
		}
	}
}

func TestConcurrencyIsBounded(t *testing.T) {
	s, _, step := serveSlow(t, "--workers=2")
	var calls sync.WaitGroup
	for range 50 {
		calls.Go(func() { s.expect(request(step, object{"n": 3}), "done") })
	}
	calls.Wait()
	if workers := s.workers(); len(workers) > 2 {
		t.Errorf("%d workers for one module", len(workers))
	}
}

func TestAKilledWorkerFailsAtMostItsCall(t *testing.T) {
	s, _, step := serveSlow(t)
	var call sync.WaitGroup
	call.Go(func() { s.expectFatal(request(step, endless), "crashed its worker", "killed") })
	signal(t, s.awaitBusy(1)[0], syscall.SIGKILL)
	call.Wait()
	s.expect(request(step, quick), "done")

	idle := s.workers()[0].ID
	signal(t, idle, syscall.SIGKILL)
	awaitGone(t, idle)
	s.expect(request(step, quick), "done")
}

func TestAWorkerDoesNotOutliveAKilledServer(t *testing.T) {
	s, _, step := serveSlow(t)
	var call sync.WaitGroup
	call.Go(func() { _, _ = s.try(t.Context(), request(step, endless)) })
	worker := s.awaitBusy(1)[0]
	signal(t, s.cmd.Process.Pid, syscall.SIGKILL)
	call.Wait()
	awaitGone(t, worker)
}

func TestSIGTERMDrains(t *testing.T) {
	s, _, step := serveSlow(t, "--drain-timeout=1h")
	s.expect(request(step, quick), "done")
	// The worker is frozen, so the call is certain to be under way when the signal comes.
	worker := s.workers()[0].ID
	signal(t, worker, syscall.SIGSTOP)
	var call sync.WaitGroup
	call.Go(func() { s.expect(request(step, quick), "done") })
	eventually(t, "the call has arrived", func() bool { return s.metric("grpc_server_started_total") == 2 })

	signal(t, s.cmd.Process.Pid, syscall.SIGTERM)
	eventually(t, "the server drains", func() bool { return strings.Contains(s.logs.String(), "draining") })
	signal(t, worker, syscall.SIGCONT)
	call.Wait()
	s.expectExit()
	awaitGone(t, worker)
}

func TestSIGTERMEndsARenderThatWillNotFinish(t *testing.T) {
	s, _, step := serveSlow(t, "--drain-timeout=100ms")
	var call sync.WaitGroup
	call.Go(func() { _, _ = s.try(t.Context(), request(step, endless)) })
	worker := s.awaitBusy(1)[0]
	signal(t, s.cmd.Process.Pid, syscall.SIGTERM)
	s.expectExit()
	call.Wait()
	awaitGone(t, worker)
}

func (s *server) expectExit() {
	s.t.Helper()
	eventually(s.t, "the server exits", func() bool {
		select {
		case <-s.exited:
			return true
		default:
			return false
		}
	})
	if !s.cmd.ProcessState.Success() {
		s.t.Errorf("the server ended with %s", s.cmd.ProcessState)
	}
}

func TestAWornWorkerIsReplacedUnnoticed(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	step := pinned(push(t, registry, "a"))
	s := serve(t, registry, "--max-memory=128")
	s.expect(request(step, nil), "a")
	first := s.workers()[0].ID
	calls := 0
	eventually(t, "the worker is replaced", func() bool {
		// CUE keeps every field name for the life of the process.
		spec := object{}
		for i := range 100 {
			spec[fmt.Sprint(calls, "-", i, strings.Repeat("x", 10_000))] = true
		}
		calls++
		s.expect(request(step, spec), "a")
		workers := s.workers()
		return len(workers) == 1 && workers[0].ID != first
	})
}

func (s *server) workers() []functiontest.Process {
	return functiontest.Family(s.cmd.Process.Pid)[1:]
}

// awaitBusy returns the ids of n workers once each has used more CPU than starting and loading take.
func (s *server) awaitBusy(n int) []int {
	s.t.Helper()
	var busy []int
	eventually(s.t, "workers are busy", func() bool {
		busy = nil
		for _, worker := range s.workers() {
			if worker.CPU > 300*time.Millisecond {
				busy = append(busy, worker.ID)
			}
		}
		return len(busy) == n
	})
	return busy
}

func awaitGone(t *testing.T, id int) {
	t.Helper()
	eventually(t, "the worker ends", func() bool {
		_, alive := functiontest.Inspect(id)
		return !alive
	})
}

func signal(t *testing.T, id int, signal syscall.Signal) {
	t.Helper()
	if err := syscall.Kill(id, signal); err != nil {
		t.Fatal(err)
	}
}
