package module

import (
	"errors"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var moduleLoad = &check.Rule{
	ID: "module/load", Severity: lint.Error,
	Summary: "A Crossplane manifest does not parse, or a CUE module does not build or find its dependencies",
	Doc:     "Nothing else of the API can be checked. A cluster would reject the manifest, and the function would fail every XR of the module. Where a registry cannot be reached the exit code is 2, since the module may be valid.",
	Hooks:   check.Hooks{Testing: true, Files: checkLoad},
}

func checkLoad(p *check.Pass) error {
	if p.LoadErr == nil || p.Conversion != nil { // the bundle rules say why
		return nil
	}
	if _, ranAway := errors.AsType[watchdog.Runaway](p.LoadErr); ranAway {
		return nil
	}
	failure, ok := errors.AsType[*renderer.Failure](p.LoadErr)
	if !ok {
		placed := source.AsError(p.LoadErr, p.Top)
		p.Reportf(placed.Place, "%s", placed.Message)
		return nil
	}
	for _, problem := range failure.Problems {
		f := finding.OfProblem(problem)
		switch {
		case p.Unreachable != nil:
			f.Remedy = "check the network, CUE_REGISTRY and the registry's credentials"
		case problem.Code == renderer.NewerLanguage:
			f.Remedy = "lower the version as shown; only a module that uses newer language features needs a newer cuegate"
		case problem.Code == renderer.MissingImport:
			f.Remedy = "check the import and CUE_REGISTRY, and run `cue mod tidy`; for cuegate.dev packages, run `cuegate lib`"
		}
		p.Report(f)
	}
	return p.Unreachable
}
