package rules

import (
	"errors"
	"strings"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var moduleLoad = &check.Rule{
	ID: "module/load", Severity: lint.Error,
	Summary: "The module does not parse, build or find its dependencies",
	Doc:     "Nothing else can be checked, and the function would fail every composite. Where a registry cannot be reached the exit code is 2, since the module may be sound.",
	Remedy:  "mend the line",
	Hooks:   check.Hooks{Testing: true, Files: checkLoad},
}

func checkLoad(p *check.Pass) error {
	if p.LoadErr == nil || isBundle(p.Module) { // the bundle rules say why
		return nil
	}
	failure, ok := errors.AsType[*engine.Error](p.LoadErr)
	if !ok {
		placed := source.AsError(p.LoadErr, p.Top())
		p.Reportf(placed.Place, "%s", placed.Message)
		return nil
	}
	for _, problem := range failure.Problems {
		f := problemFinding(problem)
		switch {
		case p.Unreachable != nil:
			f.Remedy = "check the network, CUE_REGISTRY and the registry's credentials"
		case strings.Contains(f.Message, "cannot find") || strings.Contains(f.Message, "cannot fetch"):
			f.Remedy = "check the import and CUE_REGISTRY, and run `cue mod tidy`; for cuegate.dev packages, run `cuegate lib`"
		}
		p.Report(f)
	}
	return p.Unreachable
}

// problemFinding words one of the engine's problems. Its place is its cause.
func problemFinding(problem engine.Problem) lint.Finding {
	f := lint.Finding{Place: problem.Place, Message: problem.Message, Path: problem.Path.String(), Cause: "evaluation"}
	if path := problem.Path; len(path) > 1 && path[0].Key == "resources" {
		f.Resource, f.Path = path[1].Key, path[min(3, len(path)):].String()
	}
	f.Sensitive = strings.Contains(problem.Message, secrets.Hidden)
	for _, at := range problem.Related {
		f.Related = append(f.Related, lint.Related{Place: at, Message: "this line takes part"})
	}
	return f
}
