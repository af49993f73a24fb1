package live

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/live"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var liveUnchecked = &check.Rule{
	ID: "live/unchecked", Severity: lint.Notice,
	Summary: "A server-side dry run could not be done",
	Doc:     "The kind is not installed, your user lacks a permission, or the object needs another that does not exist yet. It was still validated offline.",
	Remedy:  "install what is missing, or use a context with permission to create and patch the kind",
	Hooks:   check.Hooks{Enabled: check.IsLive, API: checkLiveCRDUndecided, Module: checkLiveUndecided},
}

func checkLiveCRDUndecided(p *check.Pass) error {
	answer, err := p.DryRunCRD()
	if answer.Outcome == live.Undecided {
		p.Reportf(p.XRD.APIPlace(nil), "the CRD was not tried in the cluster: %s", answer.Message)
	}
	return err
}

func checkLiveUndecided(p *check.Pass) error {
	runs, err := p.DryRuns()
	for _, run := range runs {
		if run.Outcome == live.Undecided || run.Outcome == live.NoKind {
			p.Report(finding.About(run.Object, fieldpath.New("kind"), "it was not tried in the cluster: %s", run.Message))
		}
	}
	return err
}
