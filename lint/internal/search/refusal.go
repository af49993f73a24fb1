package search

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// refusal is why an input gets no result, where that is no fault of the transform.
type refusal struct {
	by   refuser
	text string
}

type refuser int

const (
	// byCRD is the API server, and bySchema the source's own schema, which it should have stood for.
	byCRD refuser = iota
	bySchema
	// byTransform is a failure that the author meant, or that a fixture shows.
	byTransform
)

// names reports whether the refusal, or the rule behind it, names a field.
func (r *refusal) names(f *specgen.Field) bool {
	text := r.text
	for p := f.Parent; p != nil && r.by == byCRD; p = p.Parent {
		for _, rule := range p.Schema.XValidations {
			text += " " + rule.Rule
		}
	}
	return mentions(text, f.Name)
}

// admit returns a spec as the renderer gets it, or why it is refused before that.
func (s *searcher) admit(in input, spec renderer.Object) (renderer.Object, *refusal) {
	namespace := s.contexts[in.row.Context()].namespace
	xr, refusals := s.Gate().Admit(inputs.Manifest(s.XRD.API, s.nameFor(in), namespace, spec))
	if len(refusals) > 0 {
		why := &refusal{by: byCRD}
		for _, r := range refusals {
			why.text += r.Message + "\n"
		}
		return nil, why
	}
	stored, _ := xr["spec"].(renderer.Object)
	if s.screens {
		return stored, s.refusedBySchema(stored)
	}
	return stored, nil
}

// workOfAdmitting is that of one call of admit. The source's schema is a small part of the source.
func (s *searcher) workOfAdmitting() int {
	if s.screens {
		return workOfAdmission + s.budget.effort/8
	}
	return workOfAdmission
}

func (s *searcher) refusedBySchema(spec renderer.Object) *refusal {
	paths := s.Renderer.Reading().RefusedFields(spec)
	if len(paths) == 0 {
		return nil
	}
	return &refusal{by: bySchema, text: fmt.Sprint(paths)}
}

// How many rows are put to the schemas, and to the renderer, to find what a refused choice needs beside it.
const (
	maxAdmissions = 40
	maxRenders    = 6
)

// learnRefusal keeps later rows from being refused as this one was.
func (s *searcher) learnRefusal(t *trial) {
	if s.plan.Avoids(t.row) {
		return // another row of its batch has taught that
	}
	if t.refusal.by == bySchema && !s.screens {
		// A schema that reads other parts of the input refuses every spec when it is asked alone.
		s.screens = true
		s.screens = s.askSchemas(s.space.Base()) == nil
	}
	ask, tries := s.askerFor(t.refusal)
	culprits := s.space.Minimize(s.suspects(t, evidence{text: t.refusal.text}), func(row specgen.Row) bool { return ask(s.plan.Complete(row)) != nil })
	least := s.plan.Complete(s.space.Base().With(culprits...))
	why := cmp.Or(ask(least), t.refusal)
	if why.by == bySchema {
		s.reportDrift(least, culprits, why)
	}
	if s.avoidOrder(least, culprits, why) {
		return
	}
	s.plan.Refuse(culprits, tries, func(row specgen.Row) specgen.Refusal {
		why := ask(row)
		if why == nil {
			return nil
		}
		return why.names
	})
}

// askerFor returns the cheapest way to ask whether a row is refused like another, and how often to ask for companions.
func (s *searcher) askerFor(why *refusal) (ask func(specgen.Row) *refusal, tries int) {
	if why.by == byCRD || why.by == bySchema && s.screens {
		return s.askSchemas, maxAdmissions
	}
	return s.askRenderer, maxRenders
}

// askSchemas returns why a row is refused before it is rendered, or nil.
func (s *searcher) askSchemas(row specgen.Row) *refusal {
	s.budget.spend(s.workOfAdmitting())
	_, why := s.admit(input{row: row}, s.space.Spec(row))
	return why
}

func (s *searcher) askRenderer(row specgen.Row) *refusal { return s.try(input{row: row}).refusal }

// avoidOrder takes a refusal that names just two numbers for a rule that one may not pass the other.
// Otherwise each pair of their values would have to be refused by itself.
func (s *searcher) avoidOrder(row specgen.Row, culprits []*specgen.Choice, why *refusal) bool {
	var numbers []*specgen.Choice
	for _, c := range row.Active()[1:] {
		_, isNumber := specgen.Float(c.Given())
		if isNumber && (slices.Contains(culprits, c) || why.names(c.Field)) {
			numbers = append(numbers, c)
		}
	}
	isOther := func(c *specgen.Choice) bool { return !slices.Contains(numbers, c) }
	if len(numbers) != 2 || slices.ContainsFunc(culprits, isOther) {
		return false
	}
	greater, less := numbers[0], numbers[1]
	if numberOf(greater) < numberOf(less) {
		greater, less = less, greater
	}
	// The rule is borne out if the greater number is fine once the other has it too.
	level := less.Field.Exact(greater.Given())
	if numberOf(greater) == numberOf(less) || !less.Field.Admits(level.Value) {
		return false
	}
	ask, _ := s.askerFor(why)
	if ask(row.With(level)) != nil {
		return false
	}
	s.plan.AvoidAbove(greater.Field, less.Field)
	return true
}

func numberOf(c *specgen.Choice) float64 {
	n, _ := specgen.Float(c.Given())
	return n
}

// reportDrift reports a spec that the API server admits and the source's schema refuses, unless a rule on the XRD has.
func (s *searcher) reportDrift(row specgen.Row, culprits []*specgen.Choice, why *refusal) {
	isKnown := func(other lint.Finding) bool {
		named := func(c *specgen.Choice) bool { return c.Field.Path != nil && mentions(other.Message, c.Field.Name) }
		return explainsDrift(other) && slices.ContainsFunc(culprits, named)
	}
	if slices.ContainsFunc(s.earlier, isKnown) || s.known.drifts[why.text] {
		return
	}
	s.known.drifts[why.text] = true
	defer s.budget.explain()()
	w := &witness{searcher: s, input: input{row: row}, culprits: culprits}
	stored, _ := s.admit(w.input, s.space.Spec(row))
	r := s.reconcile(w.input, stored)
	s.budget.spend(s.budget.workOf(r))
	if r.Err == nil {
		return
	}
	problem := r.Err.Problems[0]
	f := lint.Finding{
		Rule: RuleDrift, Severity: lint.Warning, Place: problem.Place, Cause: "drift",
		Path:    strings.TrimPrefix(problem.Path.String(), "input."),
		Message: "the API server accepts a spec that #Spec rejects: " + problem.Below("input"),
	}
	onItsLine := func(other lint.Finding) bool {
		return explainsDrift(other) && (source.SameLine(other.Place, f.Place) || mentions(other.Message, f.Path))
	}
	id := finding.IDOf(f)
	if s.found[id] == nil && !slices.ContainsFunc(s.earlier, onItsLine) {
		s.record(id, w.newFound(&finding.Fault{Finding: f}, culprits))
	}
}

// explainsDrift reports whether a finding says why the XRD admits more than the source's schema.
func explainsDrift(f lint.Finding) bool { return f.Rule == "xrd/drift" || f.Rule == "xrd/undefined" }
