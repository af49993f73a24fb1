package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/internal/testing/functiontest"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
)

// duel is both functions serving one published workload.
type duel struct {
	workload   workload
	step       function.Input
	ours, peer *server
	// observed, if set, is sent with each request.
	observed map[string]*fnv1.Resource
}

// withDuel starts both functions afresh, and checks that they render the same before it measures.
func (b *bench) withDuel(w workload, observe bool, measure func(*duel) error) error {
	registry := registrytest.Start(registrytest.Options{})
	defer registry.Close()
	dir := filepath.Join(b.dir, "function-"+w.flavour())
	if err := w.write(dir, w.flavour()); err != nil {
		return err
	}
	pushed, err := registry.Publish(context.Background(), dir, "v0.1.0")
	if err != nil {
		return err
	}
	d := &duel{workload: w, step: function.Input{Module: pushed.Ref, ExpectedDigest: pushed.Digest}}
	env := b.env(registry.CUERegistry())
	if d.ours, err = startServer(env, filepath.Join(b.bin, "cuegate-function")); err != nil {
		return err
	}
	defer d.ours.stop()
	if d.peer, err = startServer(env, b.peer, "function"); err != nil {
		return err
	}
	defer d.peer.stop()

	first, err := d.ours.call(d.request(0))
	if err != nil {
		return err
	}
	if observe {
		d.observed = asObserved(first.GetDesired().GetResources())
	}
	ours, ourErr := d.ours.call(d.request(1))
	peer, peerErr := d.peer.call(d.request(1))
	if err := errors.Join(ourErr, peerErr); err != nil {
		return err
	}
	if len(ours.GetDesired().GetResources()) != w.objects || !proto.Equal(ours.GetDesired(), peer.GetDesired()) {
		return fmt.Errorf("the two functions do not desire the same %d objects", w.objects)
	}
	return measure(d)
}

// request is for a different composite with each i.
func (d *duel) request(i int) *fnv1.RunFunctionRequest {
	req := functiontest.Request(d.step, engine.Input{
		Name: fmt.Sprint("demo", i), Namespace: "default", Spec: d.workload.spec(i), Environment: engine.Object{"tier": "prod"},
	})
	req.Observed.Resources = d.observed
	return req
}

// asObserved gives rendered objects a status. A cluster would add defaults and managed fields too.
func asObserved(desired map[string]*fnv1.Resource) map[string]*fnv1.Resource {
	observed := map[string]*fnv1.Resource{}
	for key, resource := range desired {
		object := resource.GetResource().AsMap()
		object["status"] = engine.Object{"availableReplicas": 5, "observedGeneration": 1}
		observed[key] = &fnv1.Resource{Resource: functiontest.Struct(object)}
	}
	return observed
}

func (b *bench) calls() error {
	table("CPU per function call, one call at a time, in ms", "Workload", "Objects", "Observed", "cuefn", "cuegate", "Ratio", "Target")
	for _, c := range []struct {
		workload workload
		calls    int
		target   float64
	}{
		{workload{objects: 4}, 200, 2},
		{workload{objects: 4, heavy: true}, 100, 5},
		{workload{objects: 100}, 15, 1},
		{workload{objects: 100, heavy: true}, 10, 1},
	} {
		for _, observe := range []bool{false, true} {
			err := b.withDuel(c.workload, observe, func(d *duel) error {
				perCall := map[*server][]time.Duration{}
				for round := range b.rounds {
					for _, s := range []*server{d.peer, d.ours} {
						before := s.cpu()
						if err := s.load(d.request, 2+round*c.calls, c.calls, 1); err != nil {
							return err
						}
						perCall[s] = append(perCall[s], (s.cpu()-before)/time.Duration(c.calls))
					}
				}
				peer, ours := median(perCall[d.peer]), median(perCall[d.ours])
				observed := map[bool]string{false: "no", true: "yes"}[observe]
				name := fmt.Sprintf("function on %s with %d objects (observed: %s)", c.workload.flavour(), c.workload.objects, observed)
				row(c.workload.flavour(), fmt.Sprint(c.workload.objects), observed, milliseconds(peer), milliseconds(ours),
					times(ratio(peer, ours)), b.verdict(name, times(c.target), ratio(peer, ours) >= c.target))
				return nil
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *bench) burst() error {
	table("Peak resident memory over 500 function calls, 50 at once, in MB", "Workload", "cuefn", "cuegate", "Workers", "Sum over cuegate's processes", "Target")
	for _, w := range []workload{{objects: 4}, {objects: 4, heavy: true}} {
		err := b.withDuel(w, true, func(d *duel) error {
			if err := errors.Join(d.peer.load(d.request, 2, 500, 50), d.ours.load(d.request, 2, 500, 50)); err != nil {
				return err
			}
			peer, sum := d.peer.memory("VmHWM"), d.ours.memory("VmHWM")
			ours, workers := sum-d.ours.repeated(), len(functiontest.Family(d.ours.id))-1
			row(w.flavour(), megabytes(peer), megabytes(ours), fmt.Sprint(workers), megabytes(sum),
				b.verdict("memory at 50 calls on "+w.flavour(), "no more", ours <= peer))
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// soak takes the highest of many samples in each quarter, since collections make any one sample meaningless.
func (b *bench) soak() error {
	const quarter, sample = 5000, 250
	table("Highest resident memory of cuegate with its workers over 20,000 calls with distinct names, in MB",
		"Workload", "To 5,000", "To 10,000", "To 15,000", "To 20,000", "Target")
	w := workload{objects: 4}
	return b.withDuel(w, true, func(d *duel) error {
		distinct := func(i int) *fnv1.RunFunctionRequest {
			req := d.request(i)
			// A new field name each time is the one thing that CUE never frees.
			spec := req.Observed.Composite.Resource.Fields["spec"].GetStructValue()
			env := spec.Fields["env"].GetStructValue().Fields
			env[fmt.Sprint("KEY_", i)] = env["MODE"]
			return req
		}
		peaks := make([]int64, 4)
		for done := 0; done < len(peaks)*quarter; done += sample {
			if err := d.ours.load(distinct, done, sample, 2); err != nil {
				return err
			}
			peaks[done/quarter] = max(peaks[done/quarter], d.ours.memory("VmRSS"))
		}
		row(w.flavour(), megabytes(peaks[0]), megabytes(peaks[1]), megabytes(peaks[2]), megabytes(peaks[3]),
			b.verdict("flat memory", "within 10% of the first", ratio(slices.Max(peaks), peaks[0]) <= 1.1))
		return nil
	})
}
