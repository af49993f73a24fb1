package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/cuegate/cuegate/e2e/podman"
	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/internal/testing/functiontest"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
)

// pod measures the function in a container with a memory limit.
type pod struct {
	*bench
	registry *registrytest.Registry
	store    podman.Store
}

func (b *bench) pod() (err error) {
	if err := podman.Usable(); err != nil {
		return err
	}
	p := &pod{bench: b, registry: registrytest.Start(registrytest.Options{})}
	defer p.registry.Close()
	if p.store, err = podman.NewStore(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.store.Remove()) }()
	table(fmt.Sprintf("The function in a container of %d MiB", podman.MemoryLimit), "Workload", "Result", "Target")
	for _, measure := range []func(*server) error{p.manyModules, p.observed, p.largeRequests, p.runaways} {
		if err := p.with(filepath.Join(b.bin, "cuegate-function"), measure); err != nil {
			return err
		}
	}
	return nil
}

// with runs a function afresh. It is an error if the kernel kills any of its processes.
func (p *pod) with(program string, measure func(*server) error) error {
	root, err := os.MkdirTemp(p.dir, "root")
	if err != nil {
		return err
	}
	s, flags, err := newServer()
	if err := errors.Join(err, os.Chmod(root, 0o755), os.Chmod(p.dir, 0o755), os.WriteFile(filepath.Join(root, "function"), nil, 0o755)); err != nil {
		return err
	}
	defer s.conn.Close()
	cache, err := os.MkdirTemp(p.dir, "cache")
	if err := errors.Join(err, os.Chmod(cache, 0o777)); err != nil {
		return err
	}
	options := []string{"--env", "CUE_REGISTRY=" + p.registry.CUERegistry(), "--env", "CUE_CACHE_DIR=/cache", "--volume", cache + ":/cache", "--volume", program + ":/function:ro"}
	container, err := p.store.Start(slices.Concat(options, []string{"--rootfs", root, "/function"}, flags)...)
	if err != nil {
		return err
	}
	id, err := p.store.Run("inspect", "--format", "{{.State.Pid}}", container)
	if err != nil {
		return err
	}
	s.name = program
	s.id, _ = strconv.Atoi(id)
	if err := measure(s); err != nil {
		return err
	}
	kills, err := oomKills(s.id)
	if err != nil {
		return err
	}
	if kills > 0 {
		return fmt.Errorf("the kernel killed %d of the container's processes", kills)
	}
	_, err = p.store.Run("rm", "--force", "--time", "0", container)
	return err
}

var oomKillCount = regexp.MustCompile(`(?m)^oom_kill (\d+)$`)

// oomKills reads the counter of the container that a process is in, under cgroup v2 or v1.
func oomKills(id int) (int, error) {
	for _, file := range []string{"memory.events", "memory/memory.oom_control"} {
		data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/root/sys/fs/cgroup/%s", id, file))
		if count := oomKillCount.FindSubmatch(data); count != nil {
			return strconv.Atoi(string(count[1]))
		}
	}
	return 0, errors.New("the container has ended")
}

// publish pushes a workload, or else a module with the given body of out.
func (p *pod) publish(name string, w workload, out string) (function.Input, error) {
	dir := filepath.Join(p.dir, "pod-"+name)
	err := w.write(dir, name)
	if err == nil && out != "" {
		const head = "package app\n\nimport \"list\"\n\n_imported: list.Range(0, 0, 1)\nout: {\ninput: {spec: {...}, ...}\n"
		err = os.WriteFile(filepath.Join(dir, "transform.cue"), []byte(head+out+"\n}\n"), 0o644)
	}
	if err != nil {
		return function.Input{}, err
	}
	pushed, err := p.registry.Publish(context.Background(), dir, "v0.1.0")
	return function.Input{Module: pushed.Ref, ExpectedDigest: pushed.Digest}, err
}

// perCall returns the median CPU time of a call, over rounds of calls that follow one to warm up.
func (p *pod) perCall(s *server, request func(int) *fnv1.RunFunctionRequest, calls int) (time.Duration, error) {
	var rounds []time.Duration
	for round := range p.rounds + 1 {
		before := s.cpu()
		if err := s.load(request, round*calls, calls, 1); err != nil {
			return 0, err
		}
		rounds = append(rounds, (s.cpu()-before)/time.Duration(calls))
	}
	return median(rounds[1:]), nil
}

func (p *pod) manyModules(s *server) error {
	const modules = 40
	w := workload{heavy: true, objects: 4}
	var duels []*duel
	for i := range modules {
		step, err := p.publish(fmt.Sprint("heavy", i), w, "")
		if err != nil {
			return err
		}
		duels = append(duels, &duel{workload: w, step: step})
	}
	cpu, err := p.perCall(s, func(i int) *fnv1.RunFunctionRequest { return duels[i%modules].request(i) }, 4*modules)
	if err == nil {
		row("40 heavy modules in turn", milliseconds(cpu)+" ms of CPU a call", p.verdict("40 modules", "at most 15 ms", cpu <= 15*time.Millisecond))
	}
	return err
}

//go:embed testdata/deployment.json
var observedDeployment []byte

func (p *pod) observed(s *server) error {
	step, err := p.publish("observer", workload{}, `input: observedResources: [string]: {...}
resources: {}
status: available: list.Sum([for o in input.observedResources {o.status.availableReplicas}])`)
	var deployment engine.Object
	if err := errors.Join(err, json.Unmarshal(observedDeployment, &deployment)); err != nil {
		return err
	}
	in := engine.Input{Name: "demo", Spec: engine.Object{"a": 1}, Observed: map[string]engine.Object{}}
	for i := range 100 {
		in.Observed[fmt.Sprint("web", i)] = deployment
	}
	req := functiontest.Request(step, in)
	request := func(int) *fnv1.RunFunctionRequest { return req }
	const name = "100 observed Deployments with managedFields, one field read"
	cpu, err := p.perCall(s, request, 20)
	if err != nil {
		return err
	}
	if p.earlier == "" {
		row(name, milliseconds(cpu)+" ms of CPU a call", "not compared: give -earlier")
		return nil
	}
	return p.with(p.earlier, func(earlier *server) error {
		before, err := p.perCall(earlier, request, 10)
		if err == nil {
			row(name, fmt.Sprintf("%s ms of CPU a call, against %s", milliseconds(cpu), milliseconds(before)), p.verdict("observed", "a quarter of -earlier", cpu*4 <= before))
		}
		return err
	})
}

func (p *pod) largeRequests(s *server) error {
	step, err := p.publish("large", workload{}, "input: observedResources: [string]: {...}\nresources: {}")
	var deployment engine.Object
	if err := errors.Join(err, json.Unmarshal(observedDeployment, &deployment)); err != nil {
		return err
	}
	in := engine.Input{Name: "demo", Spec: engine.Object{"a": 1}, Observed: map[string]engine.Object{}}
	for i := range 3_500_000 / proto.Size(functiontest.Struct(deployment)) {
		in.Observed[fmt.Sprint("web", i)] = deployment
	}
	req := functiontest.Request(step, in)
	var answered, refused atomic.Int64
	var group errgroup.Group
	for range 100 {
		group.Go(func() error {
			_, err := s.call(req)
			if status.Code(err) == codes.ResourceExhausted {
				refused.Add(1)
				return nil
			}
			answered.Add(1)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	row("100 requests of 3.5 MB at once", fmt.Sprintf("%d answered, %d refused", answered.Load(), refused.Load()), p.verdict("large requests", "no other end", answered.Load() > 0))
	return nil
}

func (p *pod) runaways(s *server) error {
	w := workload{objects: 4}
	step, err := p.publish("healthy", w, "")
	if err != nil {
		return err
	}
	healthy := &duel{workload: w, step: step}
	if _, err := s.call(healthy.request(0)); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	bodies := []string{
		"let r = list.Range(0, input.spec.n, 1)\nresources: {}\nstatus: n: len([for a in r for b in r for c in r for d in r for e in r if a < 0 {0}])",
		"resources: {}\nstatus: n: len(list.Range(0, input.spec.n*1000000, 1))",
	}
	for i := range 20 {
		step, err := p.publish(fmt.Sprint("runaway", i), workload{}, bodies[i%2])
		if err != nil {
			return err
		}
		req := functiontest.Request(step, engine.Input{Name: "demo", Spec: engine.Object{"n": 100}})
		go func() {
			for ctx.Err() == nil {
				_, _ = fnv1.NewFunctionRunnerServiceClient(s.conn).RunFunction(ctx, req)
				time.Sleep(time.Second)
			}
		}()
	}
	var slowest time.Duration
	for i := range 40 {
		time.Sleep(250 * time.Millisecond)
		began := time.Now()
		if _, err := s.call(healthy.request(i)); err != nil {
			return err
		}
		slowest = max(slowest, time.Since(began))
	}
	row("A healthy module beside 10 that hang and 10 that blow up", "the slowest of 40 calls took "+milliseconds(slowest)+" ms", p.verdict("runaways", "at most 1 s", slowest <= time.Second))
	return nil
}
