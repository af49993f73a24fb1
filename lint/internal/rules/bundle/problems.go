package bundle

import (
	"github.com/cuegate/cuegate/internal/renderer/bundle"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

// The bundle package finds these problems, and names each after its rule.

var bundleInvalid = bundleRule(bundle.Invalid, check.Rule{
	Summary: "A ServiceBundle cannot be converted",
	Doc:     "It does not parse, lacks a required field, names an unknown kind of renderer, step or credential, or would give a package that the cluster rejects.",
})

var bundleUnknownField = bundleRule(bundle.UnknownField, check.Rule{
	Summary: "A ServiceBundle or its stdlib has an unknown field",
	Doc:     "A misspelt or wrongly indented field changes nothing in the package, and nothing else would say so.",
	Remedy:  "rename the field, indent it under its parent, or remove it",
})

var bundleClaimPath = bundleRule(bundle.BadPath, check.Rule{
	Summary: "A claim path or a $xr placeholder names no field of the XR",
	Doc:     "The API server never stores such a field, so the value would always be missing.",
	Remedy:  "name a field that the XR has, or declare this one in claim.simpleSchema",
})

var bundleStdlib = bundleRule(bundle.BadStdlib, check.Rule{
	Summary: "A ServiceBundle's stdlib does not exist, or is broken",
	Doc:     "The built-in steps and some parameters come from it. An error in a local stdlib is reported on its own line, and one in an OCI artifact on meta.stdlib.",
})

var bundlePlaceholder = bundleRule(bundle.Placeholder, check.Rule{
	Summary: "A built-in step has no implementation",
	Doc:     "It becomes a placeholder that composes one ConfigMap. The package installs, but `cuegate publish` rejects it.",
	Remedy:  "convert with a stdlib: set meta.stdlib to an OCI reference or to ./FOLDER",
})

var bundleUnused = bundleRule(bundle.Unused, check.Rule{
	Summary: "No step uses a section of a ServiceBundle",
	Doc:     "A section reaches the Composition only where the input of one of the stdlib's steps refers to it.",
	Remedy:  "use a step of the stdlib that refers to it, or remove it",
})

var bundlePlans = bundleRule(bundle.BadPlan, check.Rule{
	Summary: "A ServiceBundle's plans are not those that an XR can choose",
	Doc:     "spec.parameters.plan is always one of small, medium and large, whatever the bundle defines.",
	Remedy:  "define small, medium and large",
})

func isBundle(p *check.Pass) bool { return p.Conversion != nil }

func bundleRule(kind bundle.Kind, rule check.Rule) *check.Rule {
	rule.ID = string(kind)
	rule.Severity = lint.Warning
	if (bundle.Problem{Kind: kind}).IsError() {
		rule.Severity = lint.Error
	}
	// Without the stdlib, an ignore comment for what only it can show must not count as idle.
	rule.Hooks.Enabled = func(p *check.Pass) bool {
		return isBundle(p) && (p.Conversion.Unavailable == nil || p.Conversion.Has(kind))
	}
	rule.Hooks.Files = func(p *check.Pass) error {
		for _, problem := range p.Conversion.Problems {
			if problem.Kind == kind {
				p.Report(lint.Finding{Place: problem.Place, Message: problem.Message, Remedy: problem.Remedy, Sensitive: problem.Sensitive})
			}
		}
		return nil
	}
	return &rule
}
