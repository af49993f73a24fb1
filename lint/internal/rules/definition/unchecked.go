package definition

import (
	"fmt"

	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var definitionUnchecked = &check.Rule{
	ID: "definition/unchecked", Severity: lint.Notice,
	Summary:     "An XRD or a Composition is templated, or one of the two is missing",
	Doc:         "A Composition is checked over the inputs that its XRD allows, so both must be in the repository as plain YAML.",
	Remedy:      "add the missing file to the repository",
	FollowsFrom: []string{definitionTypeRef.ID},
	Hooks:       check.Hooks{Enabled: isYAML, Testing: true, Files: checkComplete},
}

func checkComplete(p *check.Pass) error {
	m := p.Manifests
	switch {
	case p.LoadErr != nil || m.Stray != nil || len(p.Causes()) > 0:
	case m.Chart != "":
		p.Report(lint.Finding{
			Message: fmt.Sprintf("the XRDs and Compositions in %s of this Helm chart were not checked, since they are templates", files(len(m.Templated))),
			Remedy:  fmt.Sprintf("check them rendered: `helm template %s --output-dir rendered && cuegate check rendered`", m.Chart),
		})
	case len(m.Templated) > 0:
		p.Report(lint.Finding{
			Message: fmt.Sprintf("the XRDs and Compositions in %s were not checked, since they are templates that another tool fills in", files(len(m.Templated))),
			Remedy:  "render them into a folder, and run `cuegate check` on it",
		})
	case m.XRD == nil:
		typeRef := m.CompositionObject.Field("spec", "compositeTypeRef")
		p.Report(lint.Finding{
			Place:   m.CompositionObject.Doc.Place(typeRef.Path.Key("kind")),
			Message: fmt.Sprintf("the repository has no XRD for %s of %s, so this Composition was rendered only for its fixtures", typeRef.Text("kind"), typeRef.Text("apiVersion")),
			Remedy:  "add the XRD to the repository",
		})
	case m.Composition == nil:
		p.Report(lint.Finding{
			Message: "the repository has no Composition for this XRD, so only the XRD and its examples were checked",
			Remedy:  "add the Composition to the repository",
		})
	}
	return nil
}

func files(count int) string {
	if count == 1 {
		return "1 file"
	}
	return fmt.Sprintf("%d files", count)
}
