package lifecycle

import (
	"maps"
	"slices"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
)

// Resources that wait for each other are in no render of a new XR. To find them, each is observed
// as if it existed, which shows the others that it releases. That costs renders only where the
// source reads two observed resources that no XR has reached.

// maxWaiting bounds the resources that are tried.
const maxWaiting = 6

// findMutualWaits reports a circle of waits that one of some settled XRs is caught in.
func (p *player) findMutualWaits(settled []*simulate.Render) {
	keys := p.unreachedKeys(settled)
	if len(keys) < 2 {
		return
	}
	for _, r := range settled {
		// What is not known offline may release them.
		if r.Err != nil || len(r.Result.Gaps) > 0 || observesAny(r, keys) {
			continue
		}
		found := p.waitsAmong(keys, r)
		for _, key := range keys {
			if circle := found.circleFrom([]string{key}); circle != nil {
				p.tellMutualWait(circle, found)
				return
			}
		}
	}
}

// unreachedKeys returns the keys that the source both writes and observes, and that are rendered only where one of them is observed.
func (p *player) unreachedKeys(settled []*simulate.Render) []string {
	reading := p.Renderer.Reading()
	keys := slices.DeleteFunc(slices.Clone(reading.ResourceKeys()), func(key string) bool {
		return key == renderer.Any || slices.ContainsFunc(settled, func(r *simulate.Render) bool { return r.Object(key) != nil })
	})
	if len(keys) < 2 {
		return nil
	}
	reads := reading.Reads(renderer.Observed)
	keys = slices.DeleteFunc(keys, func(key string) bool {
		return !slices.ContainsFunc(reads, func(read renderer.Read) bool { return len(read.Path) > 0 && read.Path[0] == key })
	})
	var reached []string
	for _, o := range p.Seen() {
		if !observesAny(o.Render, keys) {
			reached = append(reached, o.Key)
		}
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(reached, key) })
	return keys[:min(len(keys), maxWaiting)]
}

func observesAny(r *simulate.Render, keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return r.Input.Observed[key] != nil })
}

// waits holds, for a key, the objects that are rendered once it is observed.
type waits map[string][]*simulate.Object

func (p *player) waitsAmong(keys []string, settled *simulate.Render) waits {
	l := newLife(Simulation{Module: p.Module, Hints: p.hints}, settled)
	l.origin = generatedLike(settled)
	for _, o := range settled.Objects() {
		l.objects[o.Key] = o
	}
	observing := func(key string, object renderer.Object) *simulate.Render {
		seen := observed{key: object}
		maps.Copy(seen, settled.Input.Observed)
		l.status = settled.Input.Status
		return l.render(seen)
	}
	found := waits{}
	for _, key := range keys {
		released := slices.DeleteFunc(slices.Clone(observing(key, l.statuses.Unrendered(key)).Objects()), func(o *simulate.Object) bool {
			return o.Key == key || !slices.Contains(keys, o.Key)
		})
		if len(released) == 0 {
			continue
		}
		// Resources that are all kept while any of them exists are being phased out.
		bare := observing(key, renderer.Object{"metadata": renderer.Object{"name": key}})
		found[key] = slices.DeleteFunc(released, func(o *simulate.Object) bool { return bare.Object(key) != nil && bare.Object(o.Key) != nil })
	}
	return found
}

// circleFrom extends a chain of keys, each of which releases the next, back to its first. It returns nil where none does.
func (w waits) circleFrom(chain []string) []string {
	for _, o := range w[chain[len(chain)-1]] {
		if o.Key == chain[0] {
			return chain
		}
		if slices.Contains(chain, o.Key) {
			continue
		}
		if circle := w.circleFrom(append(slices.Clip(chain), o.Key)); circle != nil {
			return circle
		}
	}
	return nil
}

func (p *player) tellMutualWait(circle []string, w waits) {
	// Each of objects waits for the one after it.
	var objects []*simulate.Object
	for i, key := range slices.Backward(circle) {
		next := circle[(i+1)%len(circle)]
		at := slices.IndexFunc(w[key], func(o *simulate.Object) bool { return o.Key == next })
		objects = append(objects, w[key][at])
	}
	first := objects[0]
	f := lint.Finding{Place: first.KeyPlace(), Resource: first.Key, Message: first.String() + " is rendered only once "}
	for _, o := range objects[1:] {
		f.Message += o.String() + " is observed, and that only once "
		f.Related = append(f.Related, lint.Related{Place: o.KeyPlace(), Message: o.String() + " waits here"})
	}
	f.Message += first.String() + " is, so a new XR never gets them"
	p.tell(RuleMutualWait, f)
}
