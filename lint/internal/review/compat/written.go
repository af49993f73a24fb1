package compat

import (
	"reflect"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// An XRD in YAML can say more than a CUE module's: it may have several versions, a claim, and connection secrets.

// written lists the differences in what only such XRDs have.
func (c *comparison) written(old *xrd.Definition) {
	was, is := old.XRD.Spec, c.to.XRD.Spec
	add := func(class Class, at fieldpath.Path, format string, args ...any) {
		c.addAt(c.to.ManifestPlace(at), class, at.String(), format, args...)
	}
	if old.Legacy != c.to.Legacy && old.API.Scope == c.to.API.Scope {
		add(Identity, fieldpath.New("spec", "scope"), "changes from %s to %s, but Crossplane refuses to change the scope of an installed XRD", was.Scope, is.Scope)
	}

	claimNames := fieldpath.New("spec", "claimNames")
	switch {
	case old.Claim == nil && c.to.Claim != nil:
		add(Compatible, claimNames, "the XRD now offers the claim %s", c.to.ClaimKind())
	case old.Claim != nil && c.to.Claim == nil:
		add(Invalid, claimNames, "the XRD no longer offers the claim %s, so the claims that exist are no longer reconciled", old.ClaimKind())
	case old.Claim != nil && !reflect.DeepEqual(was.ClaimNames, is.ClaimNames):
		add(Identity, claimNames, "changes, but Crossplane rejects any change to the claim's names in an installed XRD")
	}

	// No list publishes every key.
	if len(is.ConnectionSecretKeys) > 0 {
		for _, key := range was.ConnectionSecretKeys {
			if !slices.Contains(is.ConnectionSecretKeys, key) {
				add(StatusLost, fieldpath.New("spec", "connectionSecretKeys"), "no longer has %q, so connection secrets lose that key", key)
			}
		}
	}
	c.versions(old)
}

func (c *comparison) versions(old *xrd.Definition) {
	list := fieldpath.New("spec", "versions")
	add := func(class Class, at fieldpath.Path, format string, args ...any) {
		c.addAt(c.to.ManifestPlace(at), class, list.String(), format, args...)
	}
	versions := c.to.CRD.Spec.Versions
	for _, was := range old.CRD.Spec.Versions {
		i := slices.IndexFunc(versions, func(is extv1.CustomResourceDefinitionVersion) bool { return is.Name == was.Name })
		switch {
		case i < 0 && was.Storage:
			add(Identity, list.Index(0).Key("name"), "loses %s, but the API server keeps the version that XRs are stored in, so the CRD would never be updated again", was.Name)
		case i < 0 && was.Served:
			add(Invalid, list, "loses %s, so manifests of that version are rejected", was.Name)
		case i >= 0 && was.Served && !versions[i].Served:
			add(Invalid, list.Index(i).Key("served"), "no longer serves %s, so manifests of that version are rejected", was.Name)
		case i >= 0 && !was.Storage && versions[i].Storage:
			add(Compatible, list.Index(i).Key("referenceable"), "makes %s referenceable", was.Name)
		}
		// Compare does the referenceable ones.
		stillServed := i >= 0 && was.Served && versions[i].Served
		if stillServed && (!was.Storage || !versions[i].Storage) {
			c.servedVersion(old.OfVersion(was.Name), c.to.OfVersion(was.Name))
		}
	}
	for i, is := range versions {
		if !slices.ContainsFunc(old.CRD.Spec.Versions, func(was extv1.CustomResourceDefinitionVersion) bool { return was.Name == is.Name }) {
			add(Compatible, list.Index(i).Key("name"), "gains %s", is.Name)
		}
	}
}

// servedVersion compares the specs of a version that users' manifests may still be written in. Either may be nil.
func (c *comparison) servedVersion(old, updated *xrd.Definition) {
	if old == nil || updated == nil {
		return
	}
	inner := &comparison{to: updated}
	inner.schemas(fieldpath.New("spec"), *old.Spec, *updated.Spec)
	inner.pairRenames()
	for _, d := range inner.found {
		c.addAt(d.Place, d.Class, d.Path+" of "+updated.API.Version, "%s", d.Description)
	}
}
