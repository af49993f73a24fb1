package xrd

import (
	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// The xrd package finds these problems, and names each after its rule.

var contractAPI = xrdRule(xrd.BadAPI, check.Rule{
	Summary: "#API is missing, or lacks a field",
	Doc:     "group, version, kind and plural must be concrete strings, and scope Namespaced or Cluster. Without them there is no XRD.",
	Remedy:  "give #API a concrete group, version, kind and plural",
})

var contractAPIKey = xrdRule(xrd.UnknownKey, check.Rule{
	Summary: "#API has an unknown key",
	Doc:     "A misspelt scope or printerColumns changes nothing in the XRD, and nothing else would say so.",
	Remedy:  "rename the key, or remove it",
})

var contractReservedName = xrdRule(xrd.ReservedName, check.Rule{
	Summary: "#Spec or #Status declares a field that Crossplane reserves",
	Doc: "Crossplane's own spec keys are taken out before the module sees them, and its own status fields are overwritten. " +
		"Conditions that have every field of Crossplane's own are stored, so those are a warning.",
	Remedy: "rename the field",
})

var xrdSchema = xrdRule(xrd.BadSchema, check.Rule{
	Summary: "#Spec or #Status cannot become a structural schema",
	Doc:     "The API server needs one type for each field and a schema of finite depth, so recursion and disjunctions across types have no translation.",
	Remedy:  "give the field one type",
})

var xrdUndefined = xrdRule(xrd.Undefined, check.Rule{
	Summary: "A type in #Spec or #Status refers to something that has no value",
	Doc:     "In an optional field, a list or a map, CUE notices a misspelt name only once a value is set. The API server stores such an XR, and every render of it fails.",
})

var xrdDrift = xrdRule(xrd.Drift, check.Rule{
	Summary: "The XRD allows more than #Spec does",
	Doc:     "The constraint has no equivalent in OpenAPI or CEL. The API server stores an XR that breaks it, and the render then fails.",
	Remedy:  "express it with a pattern, a bound or a @cuegate(rule=…) attribute",
})

var xrdAttribute = xrdRule(xrd.Attribute, check.Rule{
	Summary: "A @cuegate attribute is malformed, or does not fit its field",
	Doc: "An attribute that was ignored would leave the XRD without the rule that its author counts on. " +
		"A rule that reads an optional field without has() is a warning, once a generated XR is rejected for that alone.",
	Hooks: check.Hooks{Module: checkOptionalReads},
})

var xrdNames = xrdRule(xrd.BadName, check.Rule{
	Summary: "The API server or Crossplane rejects the group, the version or a name",
	Doc:     "The XRD would never be established. This is the API server's own validation of the CRD that Crossplane derives.",
})

var xrdColumns = xrdRule(xrd.BlankColumn, check.Rule{
	Summary: "A printer column can never show a value",
	Doc:     "The API server accepts any path, and prints an empty cell where the schema has no such field, or one of another type.",
	Remedy:  "point the column at a field of its type",
})

var xrdInvalid = xrdRule(xrd.Refused, check.Rule{
	Summary: "The API server rejects the CRD",
	Doc:     "The CRD is derived with Crossplane's code and goes through the API server's whole validation: defaults, patterns, list types, printer columns, and CEL rules with their cost.",
})

var xrdIgnored = xrdRule(xrd.Ignored, check.Rule{
	Summary: "An XRD in YAML has an unknown key",
	Doc:     "Crossplane drops what is not an OpenAPI keyword from a schema silently, so a misspelt constraint or a field that is indented wrongly has no effect.",
	Remedy:  "rename the key, or remove it",
})

func xrdRule(kind xrd.Kind, rule check.Rule) *check.Rule {
	rule.ID = string(kind)
	rule.Severity = lint.Warning
	if (xrd.Problem{Kind: kind}).IsError() {
		rule.Severity = lint.Error
	}
	rule.Hooks.Files = func(p *check.Pass) error {
		for _, problem := range p.AllXRDProblems() {
			if problem.Kind == kind {
				f := lint.Finding{
					Place: problem.Place, Path: problem.Path, Message: problem.Message, Remedy: problem.Remedy,
					Fix: finding.ReplaceOnLine(problem.Place, problem.Old, problem.New),
				}
				if problem.Tolerated {
					f.Severity = lint.Warning
				}
				p.Report(f)
			}
		}
		return nil
	}
	return &rule
}
