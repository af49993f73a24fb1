// Package definition holds the rules on how a repository's XRDs, Compositions, Functions and examples fit together.
package definition

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	definitionRequired,
	definitionKind,
	definitionExample,
	definitionComposition,
	definitionTypeRef,
	definitionFunction,
	definitionSelection,
	definitionVersions,
	definitionYAML,
	definitionUnchecked,
}

func isYAML(p *check.Pass) bool { return p.Manifests != nil }

func hasComposition(p *check.Pass) bool { return isYAML(p) && p.Manifests.CompositionObject != nil }
