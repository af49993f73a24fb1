package rules

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var fixtureMissing = &check.Rule{
	ID: "fixture/none", Severity: lint.Warning,
	Summary: "A module has no fixture",
	Doc:     "Generated inputs show what the cluster would refuse, but only a fixture says what the module is meant to render.",
	Remedy:  "add tests/NAME.txtar with an xr.yaml section, and run `cuegate test` to write its golden",
	Hooks: check.Hooks{Module: func(p *check.Pass) error {
		if p.Fixtures().Total == 0 {
			p.Reportf(p.CUE.Place(fieldpath.New("out")), "the module has no fixture in its tests folder")
		}
		return nil
	}},
}
