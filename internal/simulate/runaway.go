package simulate

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
)

// After an evaluation has run away, the module is checked again in a new process. This file
// describes evaluations, and keeps that second check clear of the ones that are known.

// Guarded runs an evaluation under the watchdog. If it ran away before, it is not run, and that is the error.
func (m *Module) Guarded(what, fixture string, at source.Place, evaluate func()) error {
	return m.Run.loader.Guarded(m.Target, watchdog.Evaluation{What: what, Fixture: fixture, Place: at}, func(*watchdog.Task) { evaluate() })
}

// guardedRender runs a render under the watchdog. It returns a failure in place of one that must not be made.
func (m *Module) guardedRender(origin Origin, in renderer.Input, render func()) *renderer.Failure {
	dog := m.Run.loader.Dog
	describe := func() watchdog.Evaluation { return m.describeRender(origin, in) }
	if dog != nil && len(dog.Known) > 0 {
		evaluation := describe()
		if slices.ContainsFunc(dog.Known, func(known watchdog.Runaway) bool { return rulesOut(known, evaluation, in.Spec) }) {
			problem := renderer.Problem{Code: renderer.Runaway, Message: "this render would exceed a limit", Place: evaluation.Place, Deliberate: true}
			return &renderer.Failure{Stage: renderer.StageResources, Problems: []renderer.Problem{problem}, Root: m.Dir}
		}
	}
	defer dog.Watch(describe).Done()
	render()
	return nil
}

// rulesOut also covers the generated inputs that have one of the same large numbers, since each would cost another process.
func rulesOut(known watchdog.Runaway, next watchdog.Evaluation, spec renderer.Object) bool {
	if known.Key == next.Key {
		return true
	}
	if !next.Generated || known.Owner != next.Owner {
		return false
	}
	return slices.ContainsFunc(largeNumbers(spec), func(number fieldpath.Field) bool { return slices.Contains(known.Large, xrd.FieldName(number.Path)) })
}

func (m *Module) describeRender(origin Origin, in renderer.Input) watchdog.Evaluation {
	text, _ := json.Marshal(in) // it came from JSON
	e := watchdog.Evaluation{Owner: m.Dir, What: "the render", Fixture: origin.Fixture, Place: m.Top, Generated: origin.Generated}
	e.Key = fmt.Sprintf("%s %x", m.Dir, sha256.Sum256(text))
	if !origin.Generated {
		if origin.Fixture != "" {
			e.What = fmt.Sprintf("fixture %q", origin.Fixture)
			e.Place = source.Line(origin.File, 1).Or(m.Top)
		}
		return e
	}

	e.What = "a generated input"
	e.Place = m.specPlace()
	e.Spec = m.Secrets.Scrub(jsontext.Compact(in.Spec))
	suspects := largeNumbers(in.Spec)
	unbounded := slices.DeleteFunc(slices.Clone(suspects), func(number fieldpath.Field) bool { return m.hasMaximum(number.Path) })
	if len(unbounded) > 0 {
		suspects = unbounded
		e.Unbounded = true
	}
	var clauses []string
	for _, number := range suspects {
		e.Large = append(e.Large, xrd.FieldName(number.Path))
		clauses = append(clauses, fmt.Sprintf("%s is %v", number.Path, number.Value))
	}
	if len(suspects) > 0 {
		e.What = "the render in which " + strings.Join(clauses, " and ")
		e.Place = m.XRD.Place(suspects[0].Path)
	}
	return e
}

// largeNumbers returns the numbers of a spec that could make a loop long, ordered by path.
func largeNumbers(spec renderer.Object) []fieldpath.Field {
	const small = 32
	var found []fieldpath.Field
	fieldpath.Walk(spec, func(at fieldpath.Path, value any) bool {
		if n, isNumber := specgen.Float(value); isNumber && math.Abs(n) > small {
			found = append(found, fieldpath.Field{Path: fieldpath.New("spec").Join(at), Value: value})
		}
		return true
	})
	slices.SortFunc(found, func(a, b fieldpath.Field) int { return cmp.Compare(a.Path.String(), b.Path.String()) })
	return found
}

// hasMaximum reports whether the schema bounds the number at a path such as spec.replicas.
func (m *Module) hasMaximum(path fieldpath.Path) bool {
	schema := m.XRD.Spec
	for _, step := range path[1:] {
		property, declared := schema.Properties[step.Key]
		if declared && !step.IsIndex {
			schema = &property
			continue
		}
		schema = xrd.ElementOf(schema)
		if schema == nil {
			return false
		}
	}
	return schema.Maximum != nil || len(schema.Enum) > 0
}
