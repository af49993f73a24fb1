package definition

import (
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var definitionSelection = &check.Rule{
	ID: "definition/selection", Severity: lint.Warning,
	Summary: "An XRD or an example asks for a Composition that the repository does not have",
	Doc:     "An XR whose compositionRef or compositionSelector matches no Composition of its kind is stored, and never composed. The rule is silent where the repository has no Composition for the XRD.",
	Remedy:  "name one of the XRD's Compositions, or add this one",
	Hooks:   check.Hooks{Enabled: hasComposition, API: checkSelection},
}

func checkSelection(p *check.Pass) error {
	m := p.Manifests
	var names []string
	for _, choice := range m.Choices {
		names = append(names, choice.Name)
	}
	if len(names) == 0 {
		return nil
	}
	checkName := func(object *manifests.Object, field fieldpath.Field) {
		if name := field.Text(); name != "" && !manifests.IsPlaceholder(name) && !slices.Contains(names, name) {
			p.Reportf(object.Doc.Place(field.Path), "%s is %q, and no Composition for %s has that name%s", field.Path, name, p.XRD.API.Kind, suggest.DidYouMean(name, names))
		}
	}
	checkName(m.XRDObject, m.XRDObject.Field("spec", "defaultCompositionRef", "name"))
	checkName(m.XRDObject, m.XRDObject.Field("spec", "enforcedCompositionRef", "name"))
	if m.XRDObject.Field("spec", "enforcedCompositionRef").Written {
		return nil
	}
	for _, example := range p.Examples() {
		if !example.Admitted || example.Tentative {
			continue
		}
		selection := manifests.SelectionOf(example.Doc.Value)
		checkName(example.Object, selection.Name)
		if selection.Name.Text() == "" && !slices.ContainsFunc(m.Choices, selection.Admits) {
			p.Report(lint.Finding{
				Place:   example.Doc.Place(selection.Labels.Path),
				Message: fmt.Sprintf("no Composition for %s has all of these labels, so %q is never composed", p.XRD.API.Kind, example.Name),
				Remedy:  "select labels that one Composition has, or add them to its metadata",
			})
		}
	}
	return nil
}
