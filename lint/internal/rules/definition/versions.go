package definition

import (
	"fmt"
	"maps"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var definitionVersions = &check.Rule{
	ID: "definition/versions", Severity: lint.Error,
	Summary: "A field of a served version is lost in the referenceable one",
	Doc: "An XR is stored, and composed, in the referenceable version. With no conversion webhook only its apiVersion changes on the way, " +
		"so the API server accepts a field that this version lacks, and then drops it.",
	Remedy: "declare the field in the referenceable version too, stop serving this version, or add a conversion webhook",
	Hooks:  check.Hooks{Enabled: isYAML, API: checkVersions},
}

func checkVersions(p *check.Pass) error {
	crd := p.XRD.CRD
	if crd.Spec.Conversion != nil && crd.Spec.Conversion.Strategy == extv1.WebhookConverter {
		return nil
	}
	stored := p.XRD.Schema().Properties["spec"]
	for i, version := range crd.Spec.Versions {
		if !version.Served || version.Storage {
			continue
		}
		served := version.Schema.OpenAPIV3Schema.Properties["spec"]
		for _, loss := range losses(fieldpath.New("spec"), &served, &stored) {
			name := xrd.FieldName(loss.field)
			f := lint.Finding{
				Place: p.XRD.VersionPlace(i, loss.field), Path: name,
				Message: fmt.Sprintf("%s of %s is lost: XRs are stored as %s, which does not declare it", name, version.Name, p.XRD.API.Version),
			}
			if loss.storedType != "" {
				f.Message = fmt.Sprintf("%s is of type %s in %s, but XRs are stored as %s, where it is of type %s", name, loss.servedType, version.Name, p.XRD.API.Version, loss.storedType)
				f.Remedy = "give the field one type in both versions, stop serving this version, or add a conversion webhook"
			}
			p.Report(f)
		}
	}
	return nil
}

// loss is a field that the stored version lacks or, with the types set, has with another type.
type loss struct {
	field                  fieldpath.Path
	servedType, storedType string
}

func losses(at fieldpath.Path, served, stored *extv1.JSONSchemaProps) []loss {
	fits := served.Type == stored.Type || served.Type == "" || stored.Type == "" || served.Type == "integer" && stored.Type == "number"
	if !fits {
		return []loss{{field: at, servedType: served.Type, storedType: stored.Type}}
	}
	var found []loss
	storedElement := xrd.ElementOf(stored)
	if element := xrd.ElementOf(served); element != nil && storedElement != nil {
		found = losses(at.Index(0), element, storedElement)
	}
	for _, name := range slices.Sorted(maps.Keys(served.Properties)) {
		property := served.Properties[name]
		if other, declared := stored.Properties[name]; declared {
			found = append(found, losses(at.Key(name), &property, &other)...)
		} else if !keepsUnknown(stored) {
			found = append(found, loss{field: at.Key(name)})
		}
	}
	return found
}
