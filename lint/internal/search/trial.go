package search

import (
	"crypto/sha256"
	"encoding/json"
	"slices"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// input is one XR.
type input struct {
	row specgen.Row
	// name is "" for the context's own.
	name string
	// life asks for the reconciles after the first.
	life bool
}

func (in input) with(row specgen.Row) input {
	in.row = row
	return in
}

// offered reports whether a fault of the input can be an error at all.
func (in input) offered() bool { return in.name == "" && !in.life }

type trialKey [sha256.Size]byte

// trial is an input, tried.
type trial struct {
	input
	*outcome
}

// outcome is shared by the rows that give one spec.
type outcome struct {
	verdict
	// objects counts those of the first render.
	objects int
	// renders are dropped once they are noted, since they are most of a search's memory.
	renders []*simulate.Render
}

func (t *trial) fault(id finding.FaultID) *finding.Fault {
	for i, f := range t.faults {
		if f.ID == id {
			return &t.faults[i]
		}
	}
	return nil
}

// firstError returns a fault that would be an error on a fixture, or nil.
func (t *trial) firstError() *finding.Fault {
	for i, f := range t.faults {
		if f.Fatal || f.Severity == lint.Error {
			return &t.faults[i]
		}
	}
	return nil
}

// mayHide reports whether a fault may be absent only because the trial has another. No refused object hides a failed render.
func (t *trial) mayHide(absent *finding.Fault) bool {
	if absent != nil && absent.Fatal {
		return slices.ContainsFunc(t.faults, func(f finding.Fault) bool { return f.Fatal })
	}
	return t.firstError() != nil
}

// spoils reports whether a fault may hide others. A refused object that is reported already does not.
func (s *searcher) spoils(f finding.Fault) bool {
	found := s.found[f.ID]
	return f.Fatal || f.Severity == lint.Error && (found == nil || found.Severity != lint.Error)
}

// sound reports whether a trial shows all that its input can.
func (s *searcher) sound(t *trial) bool {
	return t.refusal == nil && !slices.ContainsFunc(t.faults, s.spoils)
}

func (s *searcher) try(in input) *trial { return s.tryAll([]input{in})[0] }

// tryAll renders the inputs that are new, in parallel, and then notes them in order.
func (s *searcher) tryAll(all []input) []*trial {
	var trials, fresh []*trial
	var specs []renderer.Object
	for _, in := range all {
		spec := s.space.Spec(in.row)
		data, _ := json.Marshal([]any{spec, in.row.Context(), in.name, in.life}) // a spec is JSON
		key := trialKey(sha256.Sum256(data))
		t := &trial{input: in, outcome: s.trials[key]}
		if t.outcome == nil {
			t.outcome = &outcome{}
			s.trials[key] = t.outcome
			fresh = append(fresh, t)
			specs = append(specs, spec)
		}
		trials = append(trials, t)
	}
	s.Run.Parallel(len(fresh), func(i int) { s.evaluate(fresh[i], specs[i]) })
	for i, t := range fresh {
		s.note(t, specs[i])
	}
	return trials
}

// evaluate changes nothing but the trial.
func (s *searcher) evaluate(t *trial, spec renderer.Object) {
	stored, why := s.admit(t.input, spec)
	if why != nil {
		t.refusal = why
		return
	}
	first := s.reconcile(t.input, stored)
	t.renders = []*simulate.Render{first}
	t.objects = len(first.Objects())
	if t.life && first.Err == nil {
		s.replay(t, first)
	} else {
		t.verdict = s.judge(first, t.row)
	}
}

// reconcile renders an input, whose spec has been admitted. Every first reconcile of the search is made here.
func (s *searcher) reconcile(in input, spec renderer.Object) *simulate.Render {
	c := s.contexts[in.row.Context()]
	xr := renderer.Input{
		Name: s.nameFor(in), Namespace: c.namespace, Spec: spec,
		Environment: c.environment, Context: c.pipeline, Metadata: c.metadata, Unclaimed: c.unclaimed,
	}
	return s.Reconcile(c.origin, xr, c.cluster)
}

// renderOnly returns the render of a spec without checking it, or nil where there is no result.
func (s *searcher) renderOnly(in input, spec renderer.Object) *simulate.Render {
	s.budget.spend(s.workOfAdmitting())
	stored, why := s.admit(in, spec)
	if why != nil {
		return nil
	}
	r := s.reconcile(in, stored)
	s.budget.spend(s.budget.workOf(r))
	if r.Err != nil {
		return nil
	}
	return r
}

func (s *searcher) note(t *trial, spec renderer.Object) {
	s.budget.spend(s.workOfAdmitting())
	if len(t.faults) > 0 {
		s.unexplained = append(s.unexplained, t)
	}
	s.notePassedOn(t)
	renders := t.renders
	t.renders = nil
	s.inputs += len(renders)
	// Such a render is checked, but it neither uses up the budget nor leads to more of its size.
	if s.hasTooManyObjects(t) {
		s.budget.spend(s.budget.looking / 20)
		return
	}
	isModel := t.offered() && s.sound(t)
	for _, r := range renders {
		s.budget.spend(s.budget.workOf(r))
		s.branches.note(r)
		s.seen.note(t, spec, r, isModel && len(t.inside) == 0)
	}
	if isModel {
		s.collisions.note(t.row, renders[0])
		for _, c := range t.row.Active() {
			s.proven[c] = true
		}
	}
}
