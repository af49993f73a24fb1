package definition

import (
	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var definitionYAML = &check.Rule{
	ID: "definition/yaml", Severity: lint.Warning,
	Summary: "An XRD or a Composition has a repeated key, or a value that YAML misreads",
	Doc:     "Of a repeated key only the last counts, and some tools reject the file. YAML 1.1 reads a key such as `on` as true, and 010 as 8.",
	Remedy:  "keep one of two equal keys, and put text in quotes",
	Hooks: check.Hooks{Enabled: isYAML, Files: func(p *check.Pass) error {
		for _, object := range []*manifests.Object{p.Manifests.XRDObject, p.Manifests.CompositionObject} {
			if object == nil {
				continue
			}
			for _, misreading := range object.Misreadings {
				p.Reportf(misreading.Place, "%s", misreading.Message)
			}
		}
		return nil
	}},
}
