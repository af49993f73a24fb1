package search

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

// fault is a finding on one generated input.
type fault struct {
	lint.Finding
	id faultID
	// fatal is set where the render failed, so that nothing else could be seen.
	fatal bool
	// value is the scalar that the finding is about, if it is about one.
	value string
	// outside is set where the render lacked a part of the environment or of a required object.
	outside bool
	// observed is what the render was shown, in a later reconcile.
	observed map[string]engine.Object
}

// faultID is equal for faults with one cause, whatever the input.
type faultID struct {
	rule, cause string
	severity    lint.Severity
	place       source.Place
}

// idOf takes the cause only from the API server's refusals. Other rules may put a value into
// theirs, and would then have a new one for every input.
func idOf(f lint.Finding) faultID {
	id := faultID{rule: f.Rule, severity: f.Severity, place: f.Place}
	if f.Rule == "object/invalid" {
		id.cause = f.Cause
	}
	return id
}

// known is what the fixtures have shown already.
type known struct {
	findings map[faultID]bool
	// expected holds the places of the failures that an error.txt asks for.
	expected map[source.Place]bool
	// These list the references into each part of the input.
	environment, required, observed []refs.Use
}

func newKnown(p *check.Pass) *known {
	k := &known{
		findings: map[faultID]bool{}, expected: map[source.Place]bool{},
		environment: p.Refs().Under(refs.Path{"out", "input", "environment"}), required: p.Refs().Under(refs.Path{"out", "input", "requiredResources"}),
		observed: p.Refs().Under(refs.Path{"out", "input", "observedResources"}),
	}
	for _, f := range p.Findings() {
		k.findings[idOf(f)] = true
	}
	for _, c := range p.Fixtures().Cases {
		if !c.Passed() || !c.Outcome.Case.ExpectsError() {
			continue
		}
		for _, r := range c.Outcome.Renders {
			// A composite that the API server refuses says nothing about those that it admits.
			if _, refusals := p.Gate().Admit(inputs.Manifest(p.XRD.API, r.Input.Name, r.Input.Namespace, r.Input.Spec)); r.Err != nil && len(refusals) == 0 {
				for _, problem := range r.Err.Problems {
					k.expected[problem.Place] = true
				}
			}
		}
	}
	return k
}

// judge returns the faults of a render that no fixture shows, or the module's own refusal.
func (s *searcher) judge(r *simulate.Render) ([]fault, *refusal) {
	if r.Err != nil {
		if i := slices.IndexFunc(r.Err.Problems, func(p engine.Problem) bool { return p.Deliberate || s.known.expected[p.Place] }); i >= 0 {
			return nil, &refusal{text: r.Err.Problems[i].Message}
		}
		if problem := r.Err.Problems[0]; r.Err.Stage == engine.StageInput && s.drifts(r) {
			f := lint.Finding{Rule: RuleDrift, Severity: lint.Warning, Place: problem.Place, Cause: "drift", Path: strings.TrimPrefix(problem.Path.String(), "input.")}
			f.Message = "the API server admits a spec that #Spec refuses: " + strings.TrimPrefix(problem.Message, "out.input.")
			return []fault{{Finding: f, id: idOf(f), fatal: true}}, nil
		}
	}
	var faults []fault
	for _, f := range s.Judge(r) {
		found := fault{Finding: f, id: idOf(f), fatal: r.Err != nil}
		if s.known.findings[found.id] || slices.ContainsFunc(faults, func(other fault) bool { return other.id == found.id }) {
			continue
		}
		if found.outside = f.Cause == "evaluation" && s.known.lacks(r, f); r.Err == nil {
			found.value = valueAt(r, f)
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
	schema := s.CUE.Value().LookupPath(cue.ParsePath("#Spec"))
	return schema.Unify(schema.Context().Encode(r.Input.Spec, cue.NilIsAny(false))).Validate(cue.Concrete(true)) != nil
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
	case engine.Object, []any, nil:
		return false
	}
	return true
}

// lacks reports whether an evaluation failed for want of something that the cluster may well have.
func (k *known) lacks(r *simulate.Render, f lint.Finding) bool {
	onLine := func(use refs.Use) bool {
		at := locate.Node(use.Node)
		return at.File == f.File && at.Line == f.Line
	}
	named := func(label string) bool {
		return strings.HasSuffix(f.Message, "field: "+label) || strings.HasSuffix(f.Message, "field: "+strconv.Quote(label))
	}
	for _, use := range k.environment {
		for i, label := range use.Target {
			if _, has := fieldpath.New(use.Target[:i+1]...).Get(r.Input.Environment); !has && (named(label) || onLine(use) && label == refs.Any) {
				return true
			}
		}
	}
	return len(r.Input.Required) > 0 && slices.ContainsFunc(k.required, func(use refs.Use) bool {
		return len(use.Target) > 2 && (slices.ContainsFunc(use.Target[2:], named) || onLine(use) && slices.Contains(use.Target[2:], refs.Any))
	})
}
