package change

import (
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/crossplane/managed"
	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/review"
)

var changeStranded = &check.Rule{
	ID: "change/stranded", Severity: lint.Error,
	Summary: "A live managed resource gets another identity, so its external resource is left behind",
	Doc: "A provider finds an external resource by its external name, its region or location, the other fields that its ID is made of, and the account " +
		"of its provider config. When one of them changes, the provider adopts or creates another resource. Nothing manages or deletes the old one. " +
		"So it is with the manifest of a provider-kubernetes Object that may hold data.",
	Remedy: "keep the old value for existing XRs, and let a new optional field choose the new one; " + accept,
	Hooks:  destructive(onUpdate(checkStranded)),
}

func checkStranded(p *check.Pass, u *review.Update) {
	if u.StrandsData() {
		checkManifestIdentity(p, u.Wrapped)
	}
	reportManaged(p, u, managed.Strands, func(c managed.Change) string {
		if c.Sometimes {
			return "unless that is where the live resource is, the provider adopts or creates another and leaves the old one behind"
		}
		return "the provider adopts or creates another resource, and leaves the old one behind"
	})
}

var changeReplacement = &check.Rule{
	ID: "change/replacement", Severity: lint.Error,
	Summary: "A change to a live managed resource requires replacing its external resource",
	Doc: "A provider never replaces an external resource. It rejects this update and every later one, and reports Synced=False. The fields come from the CRD's " +
		"descriptions, a table of common AWS and GCP kinds, and changes.replaceOn in .cuegate.yaml. It is a warning where only some changes need a replacement.",
	Remedy:      "keep the old value for existing XRs, and let a new optional field choose the new one; " + accept,
	FollowsFrom: []string{"change/stranded", "change/immutable"},
	Hooks: destructive(onManaged(managed.NeedsReplacement, func(c managed.Change) string {
		if c.Sometimes {
			return fmt.Sprintf("according to %s that may need a new resource; if so, the provider rejects the update and the resource stays unsynced", c.Source)
		}
		return fmt.Sprintf("according to %s that needs a new resource, so the provider rejects the update and the resource stays unsynced", c.Source)
	})),
}

var changeProtection = &check.Rule{
	ID: "change/protection", Severity: lint.Warning,
	Summary: "A live resource loses its protection from deletion",
	Doc: "It covers a deletionPolicy or managementPolicies that no longer orphan the resource, deletion protection that is turned off, " +
		"forceDestroy or skipFinalSnapshot that is turned on, and a StatefulSet or PersistentVolume that no longer retains its data. Nothing happens until the object is deleted.",
	Remedy: "keep the protection; " + accept,
	Hooks:  destructive(onUpdate(checkProtection)),
}

func checkProtection(p *check.Pass, u *review.Update) {
	for _, path := range u.Inner().LostRetention() {
		p.Report(shownBy(u.After, finding.About(u.Inner().New, path, "%s becomes Delete, so Kubernetes no longer keeps the data", path)))
	}
	reportManaged(p, u, managed.Unprotects, func(c managed.Change) string {
		if !c.Path.HasPrefix(managed.ForProviderPath) {
			return "deleting the XR now deletes the external resource, which used to be kept"
		}
		return "that no longer protects the external resource and its data when the XR is deleted"
	})
}

var changeConnectionSecret = &check.Rule{
	ID: "change/connection-secret", Severity: lint.Warning,
	Summary: "A managed resource's connection Secret is renamed or dropped",
	Doc:     "The old Secret stays and is no longer updated. A detail that the provider learns only at creation, such as a generated password, may never reach the new one.",
	Remedy:  "keep the Secret's name; " + accept,
	Hooks: onManaged(managed.MovesSecret, func(c managed.Change) string {
		return "whatever reads the old Secret gets no more updates"
	}),
}

// onManaged makes the hooks of a rule that reports one effect on managed resources.
func onManaged(effect managed.Effect, consequence func(managed.Change) string) check.Hooks {
	return onUpdate(func(p *check.Pass, u *review.Update) { reportManaged(p, u, effect, consequence) })
}

func reportManaged(p *check.Pass, u *review.Update, effect managed.Effect, consequence func(managed.Change) string) {
	for _, c := range u.Managed() {
		if c.Effect != effect {
			continue
		}
		f := finding.About(u.New, c.Path, "%s; %s", describe(u, c), consequence(c))
		if c.Sometimes {
			f.Severity = lint.Warning
		}
		reportOnce(p, shownBy(u.After, f))
	}
}

func describe(u *review.Update, c managed.Change) string {
	name := c.Path.String()
	if slices.Equal(c.Path, managed.ExternalNamePath) {
		name = "the external name"
	}
	show := func(o *simulate.Object, value any) string {
		return secrets.Show(o.Body, c.Path, u.After.Module.Secrets.Mask(value))
	}
	switch {
	case c.Old == nil:
		return fmt.Sprintf("%s was unset, and is now %s", name, show(u.New, c.New))
	case c.New == nil:
		return fmt.Sprintf("%s was %s, and is now unset", name, show(u.Old, c.Old))
	}
	return fmt.Sprintf("%s changes from %s to %s", name, show(u.Old, c.Old), show(u.New, c.New))
}
