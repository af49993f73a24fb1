package rules

import (
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var fixtureStray = &check.Rule{
	ID: "fixture/stray", Severity: lint.Warning,
	Summary: "A file looks like a fixture, but is not run",
	Doc:     "Only tests/*.txtar is run: not a subfolder, and no other ending.",
	Remedy:  "move it to tests/NAME.txtar, or out of the tests folder",
	Hooks: check.Hooks{Testing: true, Module: func(p *check.Pass) error {
		for _, path := range p.Fixtures().Strays {
			p.Reportf(source.Line(path, 1), "this looks like a fixture, but only tests/*.txtar is run")
		}
		return nil
	}},
}
