package change

import (
	"fmt"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/loss"
	"github.com/cuegate/cuegate/lint/internal/review"
)

var changeDataLoss = &check.Rule{
	ID: "change/data-loss", Severity: lint.Error,
	Summary: "Removing or renaming a resource key deletes an object that may hold data",
	Doc: "Crossplane identifies a composed resource by its key, which is its resource name in a Composition. When the key is removed, it deletes the object, even if another key makes one of the same name. " +
		"That is an error unless it is known to be harmless: a built-in kind that holds no data, a managed resource whose policies orphan it, " +
		"or a kind that holds only configuration. A provider-kubernetes Object counts as its manifest, and a nested XR as what it composes. Scaling down a StatefulSet that deletes its claims counts too.",
	Remedy: "keep the key, or move the data first; " + accept,
	Hooks: destructive(onEffects(func(p *check.Pass, effects *review.Effects) {
		checkUpdates(p, effects.Updates, checkDataLoss)
		for _, key := range effects.Vanished {
			p.Report(lint.Finding{
				Place: p.Renderer.Place(renderer.PartResources, nil), Resource: key,
				Message: fmt.Sprintf("the key %q is no longer written, so Crossplane deletes its object, which may hold data; no XR that was tried has one, but a live XR may", key),
				Remedy:  "keep the key, or add a fixture that renders it in the base; " + accept,
			})
		}
	})),
}

func checkDataLoss(p *check.Pass, u *review.Update) {
	if inner := u.Inner(); inner.ScalesAwayClaims() {
		f := finding.About(inner.New, fieldpath.New("spec", "replicas"), "it gets fewer replicas, and whenScaled is Delete, so Kubernetes deletes their claims and the data")
		f.Remedy = "keep the replicas, or set whenScaled: Retain; " + accept
		p.Report(shownBy(u.After, f))
	}
	lost := u.Lost()
	if lost == "" {
		return
	}
	f := deletion(u, lost)
	if lost == loss.MayHoldData {
		f.Remedy = fmt.Sprintf("keep the key, or list %s under changes.harmlessKinds in .cuegate.yaml if it holds only configuration; %s", u.Old.GroupKind, accept)
	}
	p.Report(f)
}
