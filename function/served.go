package function

import (
	"path"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
)

// The function learns whether a kind is served by requiring its CRD. A required schema would not do: Crossplane
// caches those until a CRD changes, so "none" can stay its answer for good if it asks just as the CRD is established.
// With no answer yet nothing is held back, since Crossplane discards that response and calls again.

func crdSelector(name string) *fnv1.ResourceSelector {
	return &fnv1.ResourceSelector{
		ApiVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition",
		Match: &fnv1.ResourceSelector_MatchName{MatchName: name},
	}
}

// askedKind returns the kind that a requirement asks about, or false for one of the module's own.
func askedKind(requirement string) (engine.VersionKind, bool) {
	name, isAsked := strings.CutPrefix(requirement, renderer.ServedPrefix)
	return engine.VersionKind{APIVersion: path.Dir(name), Kind: path.Base(name)}, isAsked
}

// serves reports whether the CRD that was delivered, if any, is established and serves the kind's version.
func serves(delivered *fnv1.Resources, kind engine.VersionKind) bool {
	if len(delivered.GetItems()) == 0 {
		return false
	}
	crd := fieldpath.Root(delivered.GetItems()[0].GetResource().AsMap())
	established := slices.ContainsFunc(crd.Items("status", "conditions"), func(condition fieldpath.Field) bool {
		return condition.Text("type") == "Established" && condition.Text("status") == "True"
	})
	return established && slices.ContainsFunc(crd.Items("spec", "versions"), func(version fieldpath.Field) bool {
		return version.Text("name") == path.Base(kind.APIVersion) && version.Get("served").Value == true
	})
}
