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
	Doc:     "The API server accepts the XRD. It then drops the field from each XR, and rejects the XR for lacking it. On a list, `required` is ignored, which is a warning.",
	Remedy:  "list a name that is under `properties`, move this one to the `required` of the object that has the field, or declare the field",
	Hooks: check.Hooks{Enabled: isYAML, API: func(p *check.Pass) error {
		spec := p.XRD.Schema().Properties["spec"]
		checkRequired(p, fieldpath.New("spec"), &spec)
		return nil
	}},
}

func checkRequired(p *check.Pass, at fieldpath.Path, schema *extv1.JSONSchemaProps) {
	declared := slices.Sorted(maps.Keys(schema.Properties))
	switch {
	case schema.Type == "array" && len(schema.Required) > 0:
		p.Report(lint.Finding{
			Severity: lint.Warning, Place: p.XRD.KeywordPlace(at, fieldpath.New("required")), Path: xrd.FieldName(at),
			Message: fmt.Sprintf("%s is a list, so its `required` has no effect", xrd.FieldName(at)), Remedy: "indent it under `items`",
		})
	case schema.Type == "object" && !keepsUnknown(schema) && !schema.XEmbeddedResource:
		reportUndeclared(p, at, schema.Required, declared)
	}
	for _, name := range declared {
		property := schema.Properties[name]
		checkRequired(p, at.Key(name), &property)
	}
	if element := xrd.ElementOf(schema); element != nil {
		checkRequired(p, at.Index(0), element)
	}
}

func reportUndeclared(p *check.Pass, at fieldpath.Path, required, declared []string) {
	object := xrd.FieldName(at)
	for i, name := range required {
		if !slices.Contains(declared, name) {
			p.Report(lint.Finding{
				Place: p.XRD.KeywordPlace(at, fieldpath.New("required").Index(i)), Path: xrd.FieldName(at.Key(name)),
				Message: fmt.Sprintf("%s requires %q and does not declare it, so the API server rejects every XR that has %s%s", object, name, object, suggest.DidYouMean(name, declared)),
			})
		}
	}
}

func keepsUnknown(schema *extv1.JSONSchemaProps) bool {
	return schema.XPreserveUnknownFields != nil && *schema.XPreserveUnknownFields || schema.AdditionalProperties != nil
}
