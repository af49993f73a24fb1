package definition

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/internal/renderer/loader"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var definitionKind = &check.Rule{
	ID: "definition/kind", Severity: lint.Error,
	Summary: "A manifest's kind does not exist in its API group",
	Doc: "In the group of one of your XRDs, only a near miss of its kinds is reported, since another package may define more. " +
		"In Crossplane's own groups an unknown kind is a warning, since a newer Crossplane may have it, and a near miss is a module/load error.",
	Hooks: check.Hooks{Enabled: isYAML, Testing: true, Files: func(p *check.Pass) error {
		checkExampleKinds(p)
		checkCrossplaneKind(p)
		return nil
	}},
}

func checkExampleKinds(p *check.Pass) {
	for _, example := range p.Manifests.Examples {
		if example.MeantKind == "" || example.Tentative {
			continue
		}
		object := p.Manifests.Object(example.Ref)
		if object == nil {
			continue // definition/example says why it cannot be parsed
		}
		if isSiblingsKind(p, object.Kind) {
			continue
		}
		p.Report(lint.Finding{
			Place: object.Place(), Path: "kind",
			Message: fmt.Sprintf("%s has no kind %q, so a cluster would reject %q", object.Kind.Group, object.Kind.Kind, object.Name),
			Remedy:  "write " + example.MeantKind,
			Fix:     finding.ReplaceOnLine(object.Place(), object.Kind.Kind, example.MeantKind),
		})
	}
}

// isSiblingsKind reports whether another API of the tree has a kind. A CUE module or a bundle has no manifest that says so.
func isSiblingsKind(p *check.Pass, kind schema.GroupKind) bool {
	return slices.ContainsFunc(p.Siblings(kind.Group, kind.Kind), func(api *loader.API) bool {
		if api.XRD == nil || api.XRD.API.Group != kind.Group {
			return false
		}
		claim := api.XRD.XRD.Spec.ClaimNames
		return api.XRD.API.Kind == kind.Kind || claim != nil && claim.Kind == kind.Kind
	})
}

func checkCrossplaneKind(p *check.Pass) {
	object := p.Manifests.StrayObject
	if object == nil {
		return
	}
	known := manifests.CrossplaneKinds[object.Kind.Group]
	message := fmt.Sprintf("%s has no kind %q, so a cluster would reject this object%s", object.Kind.Group, object.Kind.Kind, suggest.DidYouMean(object.Kind.Kind, known))
	severity := lint.Warning
	if object.Kind.Kind == "" {
		message = "this object has no kind, so a cluster would reject it"
		severity = lint.Error
	}
	p.Report(lint.Finding{Place: object.Place(), Path: "kind", Severity: severity, Message: message, Remedy: "set kind to one of " + strings.Join(known, ", ")})
}
