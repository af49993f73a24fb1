package definition

import (
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var definitionExample = &check.Rule{
	ID: "definition/example", Severity: lint.Error,
	Summary: "An XR or a claim in the repository is rejected by its XRD",
	Doc: "Each one goes through the API server's defaulting and strict validation. Not reported are a value that is a placeholder, an object that a " +
		"kustomization patches, and files of tests, which may be partial or wrong on purpose.",
	Remedy:      "write a value that the XRD allows, or widen the XRD's schema",
	FollowsFrom: []string{string(xrd.Refused), definitionRequired.ID},
	Hooks:       check.Hooks{Enabled: isYAML, Testing: true, API: checkExamples},
}

func checkExamples(p *check.Pass) error {
	for _, err := range p.Manifests.ExampleErrors() {
		p.Report(lint.Finding{
			Place: err.Place, Message: err.Message, Remedy: "make it valid YAML: kubectl cannot read this file either",
			Sensitive: p.SpecFeedsSecret(), // in a file that does not parse, the secret fields cannot be told
		})
	}
	if len(p.Causes()) > 0 {
		return nil // no cluster has this XRD
	}
	for _, example := range p.Examples() {
		for _, refusal := range example.Refusals {
			f := lint.Finding{
				Place: refusal.Place, Path: refusal.Path.String(),
				Message: fmt.Sprintf("the API server rejects %s %q: %s", example.Kind.Kind, example.Name, refusal.Message),
				Related: []lint.Related{{Place: refusal.Declared, Message: "the field is declared here"}},
			}
			if refusal.Unknown {
				f.Related, f.Remedy = nil, unknownFieldRemedy(p.XRD, refusal.Path)
			}
			p.Report(f)
		}
	}
	return nil
}

// moved are the keys of a spec that Crossplane v2 has under spec.crossplane.
var moved = []string{"compositionRef", "compositionSelector", "compositionRevisionRef", "compositionRevisionSelector", "compositionUpdatePolicy"}

func unknownFieldRemedy(definition *xrd.Definition, path fieldpath.Path) string {
	switch {
	case len(path) != 2 || path[0].Key != "spec":
	case !definition.Legacy && slices.Contains(moved, path[1].Key):
		return "move it under spec.crossplane, where an XR of Crossplane v2 has it"
	case definition.Legacy && path[1].Key == "crossplane":
		return "move its fields up into spec, where an XR or a claim of the scope LegacyCluster has them"
	}
	return "use a field that the XRD declares, or declare this one"
}
