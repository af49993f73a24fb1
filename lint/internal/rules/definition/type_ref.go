package definition

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var definitionTypeRef = &check.Rule{
	ID: "definition/type-ref", Severity: lint.Error,
	Summary: "A Composition's compositeTypeRef matches no XR",
	Doc:     "Crossplane uses a Composition only for the XR's own kind, never the claim's, and only in the XRD's referenceable version.",
	Remedy:  "name the XRD's group, referenceable version and kind",
	Hooks:   check.Hooks{Enabled: hasComposition, Files: checkTypeRef},
}

func checkTypeRef(p *check.Pass) error {
	composition := p.Manifests.CompositionObject
	typeRef := composition.Field("spec", "compositeTypeRef")
	apiVersion, kind := typeRef.Text("apiVersion"), typeRef.Text("kind")
	if apiVersion == "" || kind == "" {
		p.Reportf(composition.Doc.Place(typeRef.Path), "spec.compositeTypeRef needs an apiVersion and a kind, so the API server would reject the Composition")
		return nil
	}
	definition := cmp.Or(p.XRD, meantXRD(p))
	if definition == nil {
		return nil
	}
	report := func(key, written, right, why string) {
		at := composition.Doc.Place(typeRef.Path.Key(key))
		p.Report(lint.Finding{
			Place: at, Path: typeRef.Path.Key(key).String(),
			Message: fmt.Sprintf("compositeTypeRef names %s, but %s, so no XR can use this Composition", written, why),
			Remedy:  "write " + right, Fix: finding.ReplaceOnLine(at, written, right),
			Related: []lint.Related{{Place: definition.APIPlace(fieldpath.New("kind")), Message: "the XRD is here"}},
		})
	}
	api := definition.API
	switch {
	case kind == definition.ClaimKind():
		report("kind", kind, api.Kind, "that is the claim, and the XR is "+api.Kind)
	case kind != api.Kind:
		report("kind", kind, api.Kind, "the XRD defines "+api.Kind)
	case !strings.HasPrefix(apiVersion, api.Group+"/"):
		report("apiVersion", apiVersion, api.APIVersion(), "the XRD's group is "+api.Group)
	case apiVersion != api.APIVersion():
		report("apiVersion", apiVersion, api.APIVersion(), "the XRD's referenceable version is "+api.Version)
	}
	return nil
}

func meantXRD(p *check.Pass) *xrd.Definition {
	if p.Manifests.Meant == nil {
		return nil
	}
	object := p.Manifests.Object(*p.Manifests.Meant)
	if object == nil {
		return nil
	}
	definition, _ := xrd.Read(object.Doc) // its own check reports its problems
	return definition
}
