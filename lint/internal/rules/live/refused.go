package live

import (
	"fmt"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/live"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var liveRefused = &check.Rule{
	ID: "live/refused", Severity: lint.Error,
	Summary: "The cluster rejects the CRD, or an object that passes offline",
	Doc: "Under --live, the CRD and the fixtures' objects are sent as server-side dry runs, so the cluster's webhooks, policies and quotas apply. " +
		"If the object's namespace does not exist and another is used, a rejection is a warning.",
	Hooks: check.Hooks{Enabled: check.IsLive, API: checkLiveCRD, Module: checkLiveObjects},
}

func checkLiveCRD(p *check.Pass) error {
	answer, err := p.DryRunCRD()
	if answer.Outcome == live.Refused {
		p.Reportf(p.XRD.APIPlace(apiKeyOf(answer.Path)), "the cluster rejects the CRD: %s", answer.Message)
	}
	return err
}

// apiKeyOf returns the key of #API that gives a field of the CRD.
func apiKeyOf(field fieldpath.Path) fieldpath.Path {
	switch text := field.String(); {
	case text == "spec.scope" || strings.HasPrefix(text, "spec.names."):
		return field[len(field)-1:]
	case strings.HasPrefix(text, "status.storedVersions"):
		return fieldpath.New("version")
	}
	return nil
}

func checkLiveObjects(p *check.Pass) error {
	runs, err := p.DryRuns()
	for _, run := range runs {
		if run.Outcome != live.Refused {
			continue
		}
		f := finding.About(run.Object, run.Path, "the cluster rejects it: %s", run.Message)
		if run.StandIn != "" {
			f.Severity = lint.Warning
			f.Message += fmt.Sprintf(" (tried in the namespace %q, since %q does not exist)", run.StandIn, run.Namespace())
		}
		p.Report(f)
	}
	return err
}
