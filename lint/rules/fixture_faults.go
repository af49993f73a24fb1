package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/fixtures"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

// The fixtures package finds these faults. Each rule reports some kinds of them.

var fixtureInvalid = &check.Rule{
	ID: "fixture/invalid", Severity: lint.Error,
	Summary: "A fixture is malformed, or asserts nothing",
	Doc:     "Unknown sections, gaps between steps, repeated keys, a second document, a composite of another kind and an empty expectation would all let a fixture pass without testing what it seems to.",
	Remedy:  "mend the fixture",
	Hooks: check.Hooks{Testing: true, Module: func(p *check.Pass) error {
		for _, c := range p.Fixtures().Cases {
			if c.Err != nil {
				placed := source.AsError(c.Err, source.Line(c.Path, 1))
				p.Report(lint.Finding{Place: placed.Place, Message: placed.Message, Fixture: c.Name, Sensitive: p.SpecFeedsSecret()})
			}
		}
		reportFaults(p, fixtures.Malformed, lint.Finding{}, "the input is declared here")
		reportFaults(p, fixtures.Unseeded, lint.Finding{Remedy: "run `cuegate test` outside CI to write a golden, and review it"}, "")
		return p.Fixtures().Err
	}},
}

var fixtureSpec = &check.Rule{
	ID: "fixture/spec", Severity: lint.Error,
	Summary: "A fixture's composite is refused",
	Doc:     "A fixture travels as a real composite does: the CRD defaults it and validates it strictly, and then #Spec does.",
	Remedy:  "change the value, or expect the refusal in an error.txt section",
	Hooks: check.Hooks{Testing: true, Module: func(p *check.Pass) error {
		reportFaults(p, fixtures.Refused, lint.Finding{}, "the field is declared here")
		return nil
	}},
}

var fixtureMismatch = &check.Rule{
	ID: "fixture/mismatch", Severity: lint.Error,
	Summary: "A render differs from want.cue or want.yaml",
	Doc:     "Every field that an expectation names must be rendered, and have that value. A golden is compared by meaning, and must be complete.",
	Remedy:  "change the transform, or the expectation if the new value is intended (`cuegate test --update` rewrites want.yaml)",
	Hooks: check.Hooks{Testing: true, Module: func(p *check.Pass) error {
		reportFaults(p, fixtures.Mismatch, lint.Finding{}, "the value is set here")
		return nil
	}},
}

var fixtureError = &check.Rule{
	ID: "fixture/error", Severity: lint.Error,
	Summary: "A render does not fail as error.txt says",
	Doc:     "Each line of error.txt must occur in the failure, in CUE's wording or the API server's. A line that matches only a part of a word is a warning.",
	Remedy:  "quote the field and the constraint that should refuse the input",
	Hooks: check.Hooks{Testing: true, Module: func(p *check.Pass) error {
		reportFaults(p, fixtures.WrongError, lint.Finding{}, "the failure comes from here")
		reportFaults(p, fixtures.Loose, lint.Finding{Severity: lint.Warning}, "the failure comes from here")
		return nil
	}},
}

var fixtureLegacy = &check.Rule{
	ID: "fixture/legacy-key", Severity: lint.Warning,
	Summary: "A fixture's spec has a key of Crossplane v1",
	Doc:     "Crossplane v2 keeps its own fields under spec.crossplane. The render ignores the old keys, but no real composite has them.",
	Remedy:  "move the key under spec.crossplane, or remove it",
	Hooks: check.Hooks{Testing: true, Module: func(p *check.Pass) error {
		reportFaults(p, fixtures.Legacy, lint.Finding{}, "")
		return nil
	}},
}

// reportFaults fills in template for each fault of a kind. role says what the module's line does.
func reportFaults(p *check.Pass, kind fixtures.FaultKind, template lint.Finding, role string) {
	for _, c := range p.Fixtures().Cases {
		if c.Outcome == nil {
			continue
		}
		for _, fault := range c.Outcome.Faults {
			if fault.Kind != kind || slices.ContainsFunc(p.Findings(), func(f lint.Finding) bool { return excuses(f, fault) }) {
				continue
			}
			f := template
			f.Place, f.Message, f.Fixture, f.Resource, f.Path = fault.Place, fault.Message, c.Name, fault.Resource, fault.Path.String()
			f.Related = []lint.Related{{Place: fault.Module, Message: role}}
			f.Sensitive = fault.Sensitive
			if kind == fixtures.Refused && strings.Contains(fault.Message, ": unknown field") {
				f.Remedy = "correct the field's name, or declare it in #Spec"
			}
			p.Report(f)
		}
	}
}

// brokenSchema is how CUE and the API server refuse every value where the constraint is at fault.
var brokenSchema = regexp.MustCompile(`invalid regexp|pattern is invalid|rule compile error`)

// excuses reports whether a finding on the module is the cause of a fixture's fault.
func excuses(f lint.Finding, fault fixtures.Fault) bool {
	return f.Rule == xrdNames.ID && fault.OtherKind ||
		f.Rule == xrdInvalid.ID && fault.Kind == fixtures.Refused && brokenSchema.MatchString(fault.Message)
}
