package live

import (
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var liveWarning = &check.Rule{
	ID: "live/warning", Severity: lint.Warning,
	Summary: "The cluster accepts an object, with a warning that was not given offline",
	Doc:     "Pod Security levels, policies and webhooks can warn about an object that they accept. Only Crossplane's log would show it.",
	Hooks:   check.Hooks{Enabled: check.IsLive, Module: checkLiveWarnings},
}

func checkLiveWarnings(p *check.Pass) error {
	runs, err := p.DryRuns()
	for _, run := range runs {
		for _, text := range run.Warnings {
			if !slices.ContainsFunc(run.Verdict.Warnings, func(offline apiserver.Problem) bool { return strings.Contains(text, offline.Message) }) {
				f := finding.About(run.Object, nil, "the cluster warns: %s", text)
				f.Cause = text
				p.Report(f)
			}
		}
	}
	return err
}
