package pipeline

import (
	"fmt"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/renderer/composition/step"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/schemapath"
)

var pipelineOverwritten = &check.Rule{
	ID: "pipeline/overwritten", Severity: lint.Warning,
	Summary: "A patch has no effect, since a later one always writes the same field",
	Doc: "Patches apply in order, and one is skipped where its source is absent. So two patches to one field are reported only where " +
		"every XR has the later one's source: its name, or a field that is required or has a default. A patch of a patch set may be overridden.",
	Remedy: "give one of them another toFieldPath, or remove this one; if this is a fallback, make the later one's source optional, with no default",
	Hooks:  check.Hooks{Enabled: isComposition, Module: checkOverwrites},
}

func checkOverwrites(p *check.Pass) error {
	schema := compositionOf(p).Schema()
	for _, pair := range compositionOf(p).Overwrites() {
		if slices.ContainsFunc(pair.Sources, func(path []string) bool { return !everyXRHas(schema, path) }) {
			continue
		}
		p.Report(lint.Finding{
			Place: pair.Earlier, Resource: pair.Resource, Path: pair.Field,
			Message: fmt.Sprintf("this patch has no effect: a later one of resource %q always replaces %s", pair.Resource, pair.Field),
			Related: []lint.Related{{Place: pair.Later, Message: "the later patch is here"}},
		})
	}
	return nil
}

// everyXRHas takes a path of the request, and the schema of the XR, which may be nil.
func everyXRHas(schema *extv1.JSONSchemaProps, request []string) bool {
	path, _ := step.Below(request, step.CompositePath...)
	if slices.Equal(path, []string{"metadata", "name"}) || slices.Equal(path, []string{"metadata", "uid"}) {
		return true
	}
	if len(path) == 0 || path[0] != "spec" {
		return false
	}
	for i := 1; i < len(path); i++ {
		parent := schemapath.Field(schema, path[:i])
		if parent == nil || parent.Nullable {
			return false
		}
		if !slices.Contains(parent.Required, path[i]) && parent.Properties[path[i]].Default == nil {
			return false
		}
	}
	return true
}
