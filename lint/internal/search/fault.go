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
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// known is what the fixtures have shown already.
type known struct {
	findings map[finding.FaultID]bool
	// expected holds the places of the failures that an error.txt asks for.
	expected map[source.Place]bool
	// drifts holds the refusals by the source's schema that were looked into.
	drifts map[string]bool
	// These list the reads of each part of the input.
	environment, pipeline, required []renderer.Read
}

func newKnown(m *simulate.Module, earlier []lint.Finding) *known {
	reading := m.Renderer.Reading()
	k := &known{
		findings:    map[finding.FaultID]bool{},
		drifts:      map[string]bool{},
		expected:    map[source.Place]bool{},
		environment: reading.Reads(renderer.Environment),
		pipeline:    reading.Reads(renderer.Context),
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
			_, refusals := m.Gate().Admit(inputs.Manifest(m.XRD.API, r.Input.Name, r.Input.Namespace, r.Input.Spec))
			if r.Err != nil && len(refusals) == 0 {
				for _, problem := range r.Err.Problems {
					k.expected[problem.Place] = true
				}
			}
		}
	}
	return k
}

// verdict is what an input shows that no fixture does.
type verdict struct {
	// refusal is set where a schema, or the transform on purpose, refuses the input.
	refusal *refusal
	faults  []finding.Fault
	// inside holds the faults that lie within an imported type that was passed on.
	inside []passedOnFault
}

// judge has the rules check the render of a row.
func (s *searcher) judge(r *simulate.Render, row specgen.Row) verdict {
	var v verdict
	if r.Err != nil {
		v.refusal = s.refusalIn(r)
		if v.refusal != nil {
			return v
		}
	}
	for _, f := range s.Judge(r) {
		found := finding.Fault{Finding: f, ID: finding.IDOf(f), Fatal: r.Err != nil}
		if s.known.findings[found.ID] {
			continue
		}
		along := valuesAlong(r, f)
		field := s.passedOnField(r, row, f, along)
		if field != nil {
			v.inside = append(v.inside, passedOnFault{Fault: found, field: field, row: row})
			continue
		}
		if slices.ContainsFunc(v.faults, func(other finding.Fault) bool { return other.ID == found.ID }) {
			continue
		}
		if len(along) > 0 && isScalar(along[len(along)-1].value) {
			found.Value = fmt.Sprint(along[len(along)-1].value)
		}
		if f.Problem != nil {
			found.Code = f.Problem.Code
			found.Outside = s.known.lacks(r, f)
		}
		v.faults = append(v.faults, found)
	}
	if r.Err != nil && len(v.faults) == 0 {
		v.refusal = &refusal{by: byTransform, text: r.Err.Error()}
	}
	return v
}

// refusalIn returns the refusal that a failed render amounts to, or nil where it is a fault.
func (s *searcher) refusalIn(r *simulate.Render) *refusal {
	for _, p := range r.Err.Problems {
		if p.Deliberate || s.known.expected[p.Place] {
			return &refusal{by: byTransform, text: p.Message}
		}
	}
	if r.Err.Stage == renderer.StageInput && r.Err.Problems[0].Path.HasPrefix(fieldpath.New("input", "spec")) {
		return s.refusedBySchema(r.Input.Spec)
	}
	return nil
}

// located is a value in an object.
type located struct {
	path  fieldpath.Path
	value any
}

// valuesAlong returns the values from an object down to the field that a finding is about, as far as they exist.
func valuesAlong(r *simulate.Render, f lint.Finding) []located {
	o := r.Object(f.Resource)
	if o == nil {
		return nil
	}
	var along []located
	fieldpath.Walk(o.Body, func(at fieldpath.Path, value any) bool {
		rest, leads := strings.CutPrefix(f.Path, at.String())
		leads = leads && (len(at) == 0 || rest == "" || rest[0] == '.' || rest[0] == '[')
		if leads {
			along = append(along, located{at, value})
		}
		return leads
	})
	return along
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
	missesIn := func(part renderer.Object, reads []renderer.Read) bool {
		for _, read := range reads {
			for i, label := range read.Path {
				_, has := fieldpath.New(read.Path[:i+1]...).Get(part)
				if !has && (named(label) || onLine(read) && label == renderer.Any) {
					return true
				}
			}
		}
		return false
	}
	if missesIn(r.Input.Environment, k.environment) || missesIn(r.Input.Context, k.pipeline) {
		return true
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
