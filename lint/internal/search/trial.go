package search

import (
	"crypto/sha256"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// input is one composite.
type input struct {
	row specgen.Row
	// name is "" for the context's own.
	name string
	// life asks for the reconciles after the first.
	life bool
}

func (in input) with(row specgen.Row) input { in.row = row; return in }

type trialKey [sha256.Size]byte

// trial is an input, tried.
type trial struct {
	input
	*outcome
}

// outcome is shared by the rows that give one spec.
type outcome struct {
	// refusal is set where the API server, or the module on purpose, refuses the input.
	refusal *refusal
	faults  []finding.Fault
	// objects counts those of the first render.
	objects int
	// renders are dropped once they are noted, since they are most of a search's memory.
	renders []*simulate.Render
}

type refusal struct{ text string }

// concerns reports whether the refusal, or the rule behind it, names a field.
func (r *refusal) concerns(f *specgen.Field) bool {
	text := r.text
	for p := f.Parent; p != nil; p = p.Parent {
		for _, rule := range p.Schema.XValidations {
			text += " " + rule.Rule
		}
	}
	return mentions(text, f.Name)
}

func mentions(text, name string) bool {
	found, _ := regexp.MatchString(`(?i)\b`+regexp.QuoteMeta(name)+`\b`, text)
	return found && name != "spec"
}

func (t *trial) fault(id finding.FaultID) *finding.Fault {
	if i := slices.IndexFunc(t.faults, func(f finding.Fault) bool { return f.ID == id }); i >= 0 {
		return &t.faults[i]
	}
	return nil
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
	trials := make([]*trial, len(all))
	var fresh []*trial
	var specs []renderer.Object
	for i, in := range all {
		spec := s.space.Spec(in.row)
		data, _ := json.Marshal([]any{spec, in.row.Context(), in.name, in.life}) // a spec is JSON
		key := trialKey(sha256.Sum256(data))
		if s.trials[key] == nil {
			s.trials[key] = &trial{input: in, outcome: &outcome{}}
			fresh, specs = append(fresh, s.trials[key]), append(specs, spec)
		}
		trials[i] = &trial{input: in, outcome: s.trials[key].outcome}
	}
	s.Run.Parallel(len(fresh), func(i int) { s.evaluate(fresh[i], specs[i]) })
	for i, t := range fresh {
		s.note(t, specs[i])
	}
	return trials
}

// evaluate changes nothing but the trial.
func (s *searcher) evaluate(t *trial, spec renderer.Object) {
	c := s.contexts[t.row.Context()]
	stored, refusals := s.Gate().Admit(inputs.Manifest(s.XRD.API, s.nameFor(t.input), c.namespace, spec))
	if len(refusals) > 0 {
		t.refusal = &refusal{}
		for _, r := range refusals {
			t.refusal.text += r.Message + "\n"
		}
		return
	}
	in := renderer.Input{Name: s.nameFor(t.input), Namespace: c.namespace, Environment: c.environment, Metadata: c.metadata, Unclaimed: c.unclaimed}
	in.Spec, _ = stored["spec"].(renderer.Object)
	first := s.Reconcile(c.origin, in, c.cluster)
	t.renders, t.objects = []*simulate.Render{first}, len(first.Objects())
	if t.life && first.Err == nil {
		s.replay(t, first)
	} else {
		t.faults, t.refusal = s.judge(first)
	}
}

func (s *searcher) note(t *trial, spec renderer.Object) {
	if len(t.faults) > 0 {
		s.unexplained = append(s.unexplained, t)
	}
	renders := t.renders
	t.renders = nil
	// A swollen render is judged, but it neither uses up the budget nor leads to more of its size.
	if s.swollen(t) {
		s.inputs, s.spent = s.inputs+1, s.spent+manyObjects
		return
	}
	for _, r := range renders {
		s.inputs++
		// A render that fails has cost as much as the last that did not.
		if r.Err == nil {
			s.lastSize = len(r.Objects())
		}
		s.spent += 1 + s.lastSize
		s.seen.note(t, spec, r, t.offered() && s.sound(t))
	}
	if t.offered() && s.sound(t) {
		s.collisions.note(t.row, renders[0])
		for _, c := range t.row.Active() {
			s.proven[c] = true
		}
	}
}

// suspects returns the row's changes, those first that are likeliest to be behind a message.
func (s *searcher) suspects(t *trial, message string) []*specgen.Choice {
	ranks := map[*specgen.Choice]int{}
	changes := s.space.Changes(t.row)
	for _, c := range changes {
		text, _ := c.Value.(string)
		for _, clue := range []bool{!s.proven[c], c.Hostile(), len(text) > 2 && strings.Contains(message, text[:min(len(text), 40)]), mentions(message, c.Field.Name)} {
			if clue {
				ranks[c]++
			}
		}
		// Shrinking tries the last suspect least often.
		if s.isLargeCount(c) {
			ranks[c] = -1
		}
	}
	slices.SortStableFunc(changes, func(a, b *specgen.Choice) int { return ranks[b] - ranks[a] })
	return changes
}
