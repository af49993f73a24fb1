package search

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// known is what the fixtures have shown already.
type known struct {
	findings map[finding.FaultID]bool
	// expected holds the places of the failures that an error.txt asks for.
	expected map[source.Place]bool
	// These list the reads of each part of the input.
	environment, required []renderer.Read
}

func newKnown(m *simulate.Module, earlier []lint.Finding) *known {
	reading := m.Renderer.Reading()
	k := &known{
		findings:    map[finding.FaultID]bool{},
		expected:    map[source.Place]bool{},
		environment: reading.Reads(renderer.Environment),
		required:    reading.Reads(renderer.Required),
	}
	for _, f := range earlier {
		k.findings[finding.IDOf(f)] = true
	}
	for _, c := range m.Fixtures().Cases {
		if !c.Passed() || !c.Outcome.Case.ExpectsError() {
			continue
		}
		for _, r := range c.Outcome.Renders {
			// A composite that the API server refuses says nothing about those that it admits.
			if _, refusals := m.Gate().Admit(inputs.Manifest(m.XRD.API, r.Input.Name, r.Input.Namespace, r.Input.Spec)); r.Err != nil && len(refusals) == 0 {
				for _, problem := range r.Err.Problems {
					k.expected[problem.Place] = true
				}
			}
		}
	}
	return k
}

// judge returns the faults of a render that no fixture shows, or the module's own refusal.
func (s *searcher) judge(r *simulate.Render) ([]finding.Fault, *refusal) {
	if r.Err != nil {
		if i := slices.IndexFunc(r.Err.Problems, func(p renderer.Problem) bool { return p.Deliberate || s.known.expected[p.Place] }); i >= 0 {
			return nil, &refusal{text: r.Err.Problems[i].Message}
		}
		if problem := r.Err.Problems[0]; r.Err.Stage == renderer.StageInput && s.drifts(r) {
			f := lint.Finding{Rule: RuleDrift, Severity: lint.Warning, Place: problem.Place, Cause: "drift", Path: strings.TrimPrefix(problem.Path.String(), "input.")}
			f.Message = "the API server admits a spec that #Spec refuses: " + problem.Below("input")
			return []finding.Fault{{Finding: f, ID: finding.IDOf(f), Fatal: true}}, nil
		}
	}
	var faults []finding.Fault
	for _, f := range s.Judge(r) {
		found := finding.Fault{Finding: f, ID: finding.IDOf(f), Fatal: r.Err != nil}
		if s.known.findings[found.ID] || slices.ContainsFunc(faults, func(other finding.Fault) bool { return other.ID == found.ID }) {
			continue
		}
		if r.Err == nil {
			found.Value = valueAt(r, f)
		}
		if f.Problem != nil {
			found.Code = f.Problem.Code
			found.Outside = s.known.lacks(r, f)
		}
		faults = append(faults, found)
	}
	if r.Err != nil && len(faults) == 0 {
		return nil, &refusal{text: r.Err.Error()}
	}
	return faults, nil
}

// drifts reports whether #Spec itself refuses a spec that the API server has admitted.
func (s *searcher) drifts(r *simulate.Render) bool {
	if !r.Err.Problems[0].Path.HasPrefix(fieldpath.New("input", "spec")) {
		return false
	}
	return s.Renderer.Reading().RefusesSpec(r.Input.Spec)
}

func valueAt(r *simulate.Render, f lint.Finding) (text string) {
	if o := r.Object(f.Resource); o != nil {
		fieldpath.Walk(o.Body, func(at fieldpath.Path, value any) bool {
			path := at.String()
			if path == f.Path && isScalar(value) {
				text = fmt.Sprint(value)
			}
			return strings.HasPrefix(f.Path, path)
		})
	}
	return text
}

func isScalar(value any) bool {
	switch value.(type) {
	case renderer.Object, []any, nil:
		return false
	}
	return true
}

// lacks reports whether an evaluation failed for want of something that the cluster may well have.
func (k *known) lacks(r *simulate.Render, f lint.Finding) bool {
	onLine := func(read renderer.Read) bool { return source.SameLine(read.Place, f.Place) }
	named := func(label string) bool { return f.Problem.Field != "" && label == f.Problem.Field }
	for _, read := range k.environment {
		for i, label := range read.Path {
			_, has := fieldpath.New(read.Path[:i+1]...).Get(r.Input.Environment)
			if !has && (named(label) || onLine(read) && label == renderer.Any) {
				return true
			}
		}
	}
	if len(r.Input.Required) == 0 {
		return false
	}
	return slices.ContainsFunc(k.required, func(read renderer.Read) bool {
		// The path starts with the requirement's name and an index.
		inObject := read.Path[min(2, len(read.Path)):]
		return slices.ContainsFunc(inObject, named) || onLine(read) && slices.Contains(inObject, renderer.Any)
	})
}
