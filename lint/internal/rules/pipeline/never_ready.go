package pipeline

import (
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var pipelineNeverReady = &check.Rule{
	ID: "pipeline/never-ready", Severity: lint.Warning,
	Summary: "No step can mark a resource ready",
	Doc: "Crossplane infers no readiness, so the XR then never becomes ready. patch-and-transform, and auto-ready for a kind that it has no health check for, " +
		"wait for a Ready condition, which few of Kubernetes' own kinds have.",
	Remedy:      "add a step of function-auto-ready",
	FollowsFrom: []string{"search/never-ready"},
	Hooks:       check.Hooks{Enabled: isComposition, Module: checkNeverReady},
}

// withReadyCondition lists Kubernetes' own kinds that report one.
var withReadyCondition = []string{"Pod", "Node", "ServiceCIDR"}

func checkNeverReady(p *check.Pass) error {
	seen := p.Seen()
	settled := map[string]bool{}
	for _, o := range seen {
		if o.Render.Result.Ready == renderer.Ready {
			return nil // the pipeline decides for the XR itself
		}
		settled[o.Key] = settled[o.Key] || o.Ready != renderer.Unspecified
	}
	for _, o := range seen {
		if settled[o.Key] || o.Render.Result.IsUnknown(fieldpath.New("resources", o.Key, "ready")) {
			continue
		}
		settled[o.Key] = true
		hasCondition := !o.NeverReports("Ready")
		if o.Kind.Status == apiserver.BuiltIn {
			hasCondition = slices.Contains(withReadyCondition, o.GroupKind.Kind)
		}
		f := lint.Finding{Place: o.Render.Result.Place(fieldpath.New("resources", o.Key, "ready")), Resource: o.Key, Cause: "never"}
		switch composition.OutcomeOf(o.Render.Result).ReadinessOf(o.Key) {
		case step.NoCheck:
			f.Place = p.Renderer.Place(renderer.PartResources, nil)
			f.Message = fmt.Sprintf("no step marks %s ready, so the XR never becomes ready", o)
		case step.ImpossibleCheck:
			f.Message = fmt.Sprintf("%s is never ready, since the function is given numbers as doubles and MatchInteger takes none", o)
			f.Remedy = "use MatchCondition or NonEmpty"
		case step.ConditionCheck:
			if hasCondition || p.ToldOn(f.Place) {
				continue
			}
			f.Message = fmt.Sprintf("%s is ready only with a Ready condition, which a %s never has, so the XR never becomes ready", o, o.GroupKind.Kind)
			f.Remedy = `in a template, add the annotation gotemplating.fn.crossplane.io/ready: "True"; beside patches, add readinessChecks such as [{type: None}]`
		default:
			continue
		}
		p.Report(f)
	}
	return nil
}
