package simulate

import (
	"cmp"
	"iter"
	"reflect"
	"slices"
	"sync"
)

// maxLater bounds the extra renders that one render can cause.
const maxLater = 3

type laterRenders struct {
	once    sync.Once
	renders []func() *Render
}

type lateObjects struct {
	once    sync.Once
	objects []*Object
}

// Later yields what the same composite renders once the cluster is as the fixtures describe it,
// with their observed and required objects. It tells what is missing from what is still to
// come. Each render is made when first asked for.
func (r *Render) Later() iter.Seq[*Render] {
	r.later.once.Do(func() {
		for _, state := range r.laterStates() {
			r.later.renders = append(r.later.renders, sync.OnceValue(func() *Render {
				in := r.Input
				in.Observed = state.Input.Observed
				return r.Module.Reconcile(Origin{Fixture: r.Fixture, File: r.File, Generated: true}, in, state.Cluster)
			}))
		}
	})
	return func(yield func(*Render) bool) {
		for _, render := range r.later.renders {
			if later := render(); later.Err == nil && !yield(later) {
				return
			}
		}
	}
}

// Late returns, for each resource key, an object that some fixture's observed or required objects
// add to its first reconcile, or change.
func (m *Module) Late() []*Object {
	m.late.once.Do(func() {
		first, seen := map[string]*Render{}, map[string]bool{}
		for _, r := range m.Renders() {
			if len(r.Input.Observed)+len(r.Input.Required) == 0 {
				first[r.Fixture] = r
			}
		}
		for _, r := range m.Renders() {
			for _, o := range r.Objects() {
				var before *Object
				if start := first[r.Fixture]; start != nil {
					before = start.Object(o.Key)
				}
				if !seen[o.Key] && (before == nil || !reflect.DeepEqual(before.Body, o.Body)) {
					seen[o.Key] = true
					m.late.objects = append(m.late.objects, o)
				}
			}
		}
	})
	return m.late.objects
}

// laterStates picks the furthest state of the render's own fixture, and then those in which most is rendered.
func (r *Render) laterStates() []*Render {
	sameState := func(a, b *Render) bool {
		return reflect.DeepEqual(a.Input.Observed, b.Input.Observed) && reflect.DeepEqual(a.Input.Required, b.Input.Required)
	}
	candidates := slices.DeleteFunc(slices.Clone(r.Module.Renders()), func(other *Render) bool {
		return other.Err != nil || len(other.Input.Observed)+len(other.Input.Required) == 0
	})
	slices.SortStableFunc(candidates, func(a, b *Render) int {
		return cmp.Or(len(b.Result.Resources)-len(a.Result.Resources), len(b.Input.Observed)-len(a.Input.Observed), b.Step-a.Step)
	})
	if own := slices.IndexFunc(candidates, func(other *Render) bool { return other.Fixture == r.Fixture }); own > 0 {
		candidates = slices.Insert(candidates, 0, candidates[own])
	}
	states := []*Render{r}
	for _, candidate := range candidates {
		if len(states) <= maxLater && !slices.ContainsFunc(states, func(state *Render) bool { return sameState(state, candidate) }) {
			states = append(states, candidate)
		}
	}
	return states[1:]
}
