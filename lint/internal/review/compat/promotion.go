package compat

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

var earlierVersions = fieldpath.New("earlierVersions")

// promotion lists the differences between the versions of two generated XRDs.
func (c *comparison) promotion(old contract.API) {
	updated := c.to.API
	before := len(c.found)
	was, is := allVersions(old), allVersions(updated)
	lastStored := indexOf(was, xrd.Referenceable(old))
	for i, version := range was {
		if indexOf(is, version.Name) < 0 {
			c.droppedVersion(old, version, i <= lastStored)
		}
	}
	if c.brokeSince(before) {
		return
	}
	if was[0].Name != is[0].Name {
		c.addToAPI(Identity, earlierVersions,
			fmt.Sprintf("starts with %s, so the Composition for %s would be for that version, but its compositeTypeRef is immutable", is[0].Name, was[0].Name),
			"list only the versions that were released, oldest first")
		return
	}
	if old.Version != updated.Version {
		c.addToAPI(Compatible, fieldpath.New("version"), fmt.Sprintf("changes from %q to %q", old.Version, updated.Version), "")
	}
	for i, version := range updated.EarlierVersions {
		c.earlierVersion(earlierVersions.Index(i), old, version)
	}
	if xrd.Referenceable(old) != xrd.Referenceable(updated) && !c.brokeSince(before) {
		c.addToAPI(Invalid, earlierVersions, "makes "+xrd.Referenceable(updated)+" the referenceable version, so "+reselect, "")
	}
}

const reselect = "existing XRs are not reconciled until their spec.crossplane.compositionRef and compositionRevisionRef are cleared"

func (c *comparison) droppedVersion(old contract.API, version contract.EarlierVersion, wasStored bool) {
	at := earlierVersions
	change := "loses " + version.Name
	remedy := "keep the entry"
	if version.Name == old.Version {
		at = fieldpath.New("version")
		change = fmt.Sprintf("changes from %q to %q", old.Version, c.to.API.Version)
		remedy = fmt.Sprintf("add {name: %q} to the end of #API.earlierVersions", old.Version)
	}
	switch {
	case wasStored:
		c.addToAPI(Identity, at, change+", but the API server keeps the version that XRs are stored in, so the CRD would never be updated again", remedy)
	case version.IsServed():
		c.addToAPI(Invalid, at, change+", so manifests of "+version.Name+" are rejected", remedy)
	default:
		c.addToAPI(Compatible, at, change, "")
	}
}

func (c *comparison) earlierVersion(at fieldpath.Path, old contract.API, is contract.EarlierVersion) {
	versions := allVersions(old)
	i := indexOf(versions, is.Name)
	if i < 0 {
		c.addToAPI(Compatible, at, "adds "+is.Name, "")
		return
	}
	switch was := versions[i]; {
	case was.IsServed() && !is.IsServed():
		description := "no longer serves " + is.Name + ", so manifests of that version are rejected"
		if is.Name == xrd.Referenceable(old) {
			description += ", and " + reselect
		}
		c.addToAPI(Invalid, at.Key("served"), description, "")
	case !was.IsServed() && is.IsServed():
		c.addToAPI(Compatible, at, "serves "+is.Name+" again", "")
	case was.Deprecated != is.Deprecated || was.DeprecationWarning != is.DeprecationWarning:
		c.addToAPI(Cosmetic, at, "the deprecation of "+is.Name+" changes", "")
	}
}

// allVersions lists an API's versions, oldest first.
func allVersions(api contract.API) []contract.EarlierVersion {
	return append(slices.Clone(api.EarlierVersions), contract.EarlierVersion{Name: api.Version})
}

func indexOf(versions []contract.EarlierVersion, name string) int {
	return slices.IndexFunc(versions, func(version contract.EarlierVersion) bool { return version.Name == name })
}

// compositionDefaults lists the differences in what a new XR gets if it says nothing of its Composition.
func (c *comparison) compositionDefaults(was, is contract.API) {
	if was.DefaultComposition != is.DefaultComposition {
		c.addToAPI(Compatible, fieldpath.New("defaultComposition"), fmt.Sprintf("becomes %t", is.DefaultComposition), "")
	}
	policy := cmp.Or(is.DefaultCompositionUpdatePolicy, "Automatic")
	if policy != cmp.Or(was.DefaultCompositionUpdatePolicy, "Automatic") {
		c.addToAPI(Compatible, fieldpath.New("defaultCompositionUpdatePolicy"), "becomes "+policy+" for new XRs", "")
	}
}

func (c *comparison) addToAPI(class Class, at fieldpath.Path, description, remedy string) {
	c.found = append(c.found, Difference{Class: class, Path: xrd.APIPath(at), Description: description, Remedy: remedy, Place: c.to.APIPlace(at)})
}
