package definition

import (
	"fmt"
	"maps"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var definitionRequired = &check.Rule{
	ID: "definition/required", Severity: lint.Error,
	Summary: "An XRD requires a field that it does not declare",
	Doc:     "The API server accepts the XRD. It then drops the field from each XR, and rejects the XR for lacking it.",
	Remedy:  "correct the name, move it to the `required` of the object that has the field, or declare the field",
	Hooks: check.Hooks{Enabled: isYAML, API: func(p *check.Pass) error {
		spec := p.XRD.Schema().Properties["spec"]
		checkRequired(p, fieldpath.New("spec"), &spec)
		return nil
	}},
}

func checkRequired(p *check.Pass, at fieldpath.Path, schema *extv1.JSONSchemaProps) {
	declared := slices.Sorted(maps.Keys(schema.Properties))
	for i, name := range schema.Required {
		if !slices.Contains(declared, name) && !keepsUnknown(schema) && !schema.XEmbeddedResource {
			p.Report(lint.Finding{
				Place: p.XRD.KeywordPlace(at, fieldpath.New("required").Index(i)), Path: xrd.FieldName(at.Key(name)),
				Message: fmt.Sprintf("%s requires %q and does not declare it, so the API server rejects every XR that has %[1]s%[3]s", xrd.FieldName(at), name, suggest.DidYouMean(name, declared)),
			})
		}
	}
	for _, name := range declared {
		property := schema.Properties[name]
		checkRequired(p, at.Key(name), &property)
	}
	if element := xrd.ElementOf(schema); element != nil {
		checkRequired(p, at.Index(0), element)
	}
}

func keepsUnknown(schema *extv1.JSONSchemaProps) bool {
	return schema.XPreserveUnknownFields != nil && *schema.XPreserveUnknownFields || schema.AdditionalProperties != nil
}
