package manifests

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

// CrossplaneKinds lists, by API group, the kinds that Crossplane 1 and 2 have.
var CrossplaneKinds = map[string][]string{
	XRDKind.Group: {
		"CompositeResourceDefinition", "Composition", "CompositionRevision", "EnvironmentConfig",
		"ManagedResourceActivationPolicy", "ManagedResourceDefinition", "Usage",
	},
	functionKind.Group: {
		"Configuration", "ConfigurationRevision", "ControllerConfig", "DeploymentRuntimeConfig", "Function", "FunctionRevision",
		"ImageConfig", "Lock", "Provider", "ProviderRevision",
	},
	PackageKind.Group:          {"Configuration", "Function", "Provider"},
	operationsGroup:            {"CronOperation", "Operation", "WatchOperation"},
	"protection.crossplane.io": {"ClusterUsage", "Usage"},
}

// hasUnknownKind reports whether an object is in one of Crossplane's groups, and of no kind that the group has.
func (o *Object) hasUnknownKind() bool {
	kinds, isCrossplanes := CrossplaneKinds[o.Kind.Group]
	return isCrossplanes && !slices.Contains(kinds, o.Kind.Kind)
}

// rejectMisspeltKind makes a near miss of one of Crossplane's kinds a broken object of that kind.
func (o *Object) rejectMisspeltKind() {
	if o.Doc == nil || !o.hasUnknownKind() {
		return
	}
	meant := nearMiss(o.Kind.Kind, CrossplaneKinds[o.Kind.Group])
	if meant == "" {
		return
	}
	o.Err = source.AsError(fmt.Errorf("%s has no kind %q; write %s", o.Kind.Group, o.Kind.Kind, meant), o.Place())
	o.Kind.Kind = meant
	o.Doc = nil
}

// meantKind returns the one of the tree's XR and claim kinds that an object's kind misspells.
// It returns false for any other, since a package that the tree depends on may share the group.
func (x *Index) meantKind(o *Object, defined []schema.GroupKind) (schema.GroupKind, bool) {
	var kinds []string
	for _, kind := range defined {
		if kind.Group == o.Kind.Group {
			kinds = append(kinds, kind.Kind)
		}
	}
	meant := nearMiss(o.Kind.Kind, kinds)
	return schema.GroupKind{Group: o.Kind.Group, Kind: meant}, meant != "" && !x.namedByDefinition(o)
}

// NearlyDefines reports whether the object is the XRD of a kind that this one misspells.
func (o *Object) NearlyDefines(kind schema.GroupKind) bool {
	return o.Kind == XRDKind && kind.Group == definedKind(o).Group && kind.Kind != "" &&
		nearMiss(kind.Kind, []string{definedKind(o).Kind, claimKind(o).Kind}) != ""
}

// namedByDefinition reports whether some CRD, XRD or Composition, even a templated one, names an object's kind.
func (x *Index) namedByDefinition(o *Object) bool {
	for _, definition := range slices.Concat(x.xrds, x.compositions, x.templated) {
		if slices.Contains(yamlfile.WordsAfter(definition.Text.Data, "kind"), o.Kind.Kind) {
			return true
		}
	}
	return slices.ContainsFunc(x.files, func(f file) bool {
		if !slices.Contains(f.groups, crdGroup) {
			return false
		}
		contents := x.crdContents.Get(f.path, func() crdFile { return x.readCRDFile(f.path) })
		return slices.Contains(contents.groups, o.Kind.Group) && slices.Contains(contents.kinds, o.Kind.Kind)
	})
}

// nearMiss returns the known kind that differs from a written one only in case, width,
// punctuation or one slip, or "".
func nearMiss(written string, known []string) string {
	// In a shorter name, such as EKS and AKS, one letter makes another word.
	const shortest = 5
	plain := only(width.Fold.String(written), unicode.Letter, unicode.Digit)
	if i := slices.IndexFunc(known, func(kind string) bool { return strings.EqualFold(kind, plain) }); i >= 0 {
		return known[i]
	}
	meant := suggest.Slip(plain, known)
	// ClusterV2 is no slip for ClusterV1.
	if max(len(plain), len(meant)) < shortest || only(plain, unicode.Digit) != only(meant, unicode.Digit) {
		return ""
	}
	return meant
}

// only drops the characters that are in none of the classes.
func only(text string, classes ...*unicode.RangeTable) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, classes...) {
			return r
		}
		return -1
	}, text)
}
