package simulate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/fixture"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
)

// Example is an XR or a claim of the repository, after the API server has seen it.
type Example struct {
	*manifests.Object
	// Refusals are why it is not stored. They are empty where that proves nothing.
	Refusals []inputs.Refusal
	// Admitted is set for one that is stored, and has no placeholder.
	Admitted bool
	// Tentative is set for one that may not be meant as it stands.
	Tentative bool
}

// Examples returns the repository's XRs and claims of the module's XRD.
func (m *Module) Examples() []*Example { return m.examples() }

func (m *Module) admitExamples() []*Example {
	if m.Gate() == nil {
		return nil
	}
	var examples []*Example
	for _, object := range m.ExampleObjects() {
		admission, err := inputs.NewExample(object.Doc).Admit(m.InputGate())
		refusals := admission.Refusals
		if err != nil {
			placed := source.AsError(err, object.Place())
			refusals = []inputs.Refusal{{Path: fieldpath.New("apiVersion"), Place: placed.Place, Message: placed.Message}}
		}
		example := &Example{Object: object.Object, Tentative: object.Tentative, Admitted: len(refusals) == 0 && !hasPlaceholder(object.Field("metadata").Value, object.Field("spec").Value)}
		if len(refusals) > 0 {
			m.HideSpec(admission.Input.Spec)
		}
		if !object.Tentative {
			example.Refusals = slices.DeleteFunc(refusals, func(refusal inputs.Refusal) bool {
				value, _ := refusal.Path.Get(object.Doc.Value)
				return !refusal.Unknown && hasPlaceholder(value)
			})
		}
		examples = append(examples, example)
	}
	return examples
}

// hasPlaceholder reports whether some value is a line of text that is still to be filled in.
func hasPlaceholder(values ...any) bool {
	found := false
	fieldpath.Walk(values, func(_ fieldpath.Path, value any) bool {
		text, _ := value.(string)
		found = found || !strings.Contains(text, "\n") && manifests.IsPlaceholder(text)
		return !found
	})
	return found
}

// exampleCases returns the admitted examples that may select the module's Composition.
func (m *Module) exampleCases() []*fixture.Case {
	var cases []*fixture.Case
	taken := map[string]int{}
	for _, example := range m.Examples() {
		if !example.Admitted || !m.selects(example.Doc.Map()) {
			continue
		}
		name := cmp.Or(example.Name, "example")
		taken[name]++
		if taken[name] > 1 {
			name = fmt.Sprintf("%s (%d)", name, taken[name])
		}
		cases = append(cases, fixture.Example(name, example.File, example.Doc))
	}
	return cases
}

// selects reports whether Crossplane may choose the module's Composition for an XR or a claim.
// The XRD's default is not asked: other Compositions then still get the examples that name none.
func (m *Module) selects(composite renderer.Object) bool {
	return m.Manifests == nil || manifests.SelectionOf(composite).Admits(manifests.ChoiceOf(m.Manifests.CompositionObject))
}

// isRightlyRejected reports whether a case that has run is an example whose values the Composition rejects, with `fail`
// or a map transform, and need not take: it is a test's, or another Composition may get it. An example for AWS is no fault of the one for GCP.
func (m *Module) isRightlyRejected(c *Case) bool {
	if c.example == nil || c.Outcome == nil || m.Manifests == nil {
		return false
	}
	rejects := func(p renderer.Problem) bool { return p.Deliberate || p.Code == renderer.Unmapped }
	isRejected := func(r fixture.Render) bool { return r.Err != nil && slices.ContainsFunc(r.Err.Problems, rejects) }
	if !slices.ContainsFunc(c.Outcome.Renders, isRejected) {
		return false
	}
	isTentative := func(example *Example) bool { return example.File == c.Path && example.Tentative }
	getsIt := func(other manifests.Choice) bool {
		return other.Name != m.Manifests.CompositionObject.Name && m.mayGet(c.example.Composite().Object(), other)
	}
	return slices.ContainsFunc(m.Examples(), isTentative) || slices.ContainsFunc(m.Manifests.Choices, getsIt)
}

// isNeighbours reports whether a fixture in a folder with several Compositions or bundles is for another of them.
func (m *Module) isNeighbours(path string) bool {
	if m.Conversion == nil && (m.Manifests == nil || len(m.Manifests.Neighbours) == 0) {
		return false
	}
	c, err := fixture.Read(path)
	if err != nil {
		return false
	}
	kind := c.Composite().Kind()
	if m.Manifests == nil {
		return kind != "" && kind != m.XRD.API.Kind && len(m.Siblings("", kind)) > 0
	}
	own := kind == "" || kind == m.Manifests.CompositionObject.Field("spec", "compositeTypeRef").Text("kind") || m.XRD != nil && kind == m.XRD.ClaimKind()
	if own {
		return !m.selects(c.Composite().Object())
	}
	return slices.Contains(m.Manifests.Neighbours, kind)
}
