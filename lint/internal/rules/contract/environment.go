package contract

import (
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/cuemodule"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var contractEnvironment = &check.Rule{
	ID: "contract/environment", Severity: lint.Warning,
	Summary: "The module needs an environment that it may not get",
	Doc: "The environment is empty unless the Composition has an EnvironmentConfig step, and holds only what that cluster's configuration does. " +
		"A module that marks a key of it as required, or rejects the XR with error(), has said that it depends on one. " +
		"It is reported only if #Pipeline has no step that supplies one, and `cuegate publish` then rejects it.",
	Remedy:      "give the key a default or, if every cluster must supply it, declare it in out.input.environment as `key!: string`",
	FollowsFrom: []string{"render/failed"},
	Hooks:       check.Hooks{Module: cuerule.Module(checkEnvironment)},
}

func checkEnvironment(p *cuerule.Pass) error {
	if problem := p.MissingEnvironment(); problem != nil {
		f := finding.OfProblem(*problem)
		f.Message = "no step of the Composition supplies an environment, and with no environment every render fails: " + f.Message
		f.Remedy = "add `#Pipeline: environmentConfigs: [\"NAME\"]` with the name of an EnvironmentConfig, or give the key a default"
		if !p.CausedOn(f.Place) {
			p.Report(f)
		}
		return nil
	}
	if len(p.Renderer.(*cuemodule.Module).RequiredEnvironment()) > 0 {
		return nil
	}
	renderWithout(p, "with no environment", func(in *renderer.Input) bool {
		had := len(in.Environment) > 0
		in.Environment = nil
		return had
	})
	return nil
}
