package xrd

import (
	"fmt"
	"slices"
	"strings"

	xv2 "github.com/crossplane/crossplane/apis/v2/apiextensions/v2"
	corev2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
)

// Referenceable returns the version that XRs are stored in and the Composition is for: the oldest that is served.
//
// A promotion must leave it alone. An XR keeps the name of its Composition, whose version is immutable, and
// Crossplane stops reconciling the XR once that is not the referenceable one. All versions have the same
// schema, so clients see no difference.
func Referenceable(api contract.API) string {
	if i := slices.IndexFunc(api.EarlierVersions, contract.EarlierVersion.IsServed); i >= 0 {
		return api.EarlierVersions[i].Name
	}
	return api.Version
}

// versionsOf returns a generated XRD's versions, the current one first.
func versionsOf(api contract.API, current xv2.CompositeResourceDefinitionVersion) []xv2.CompositeResourceDefinitionVersion {
	var versions []xv2.CompositeResourceDefinitionVersion
	for _, each := range append([]contract.EarlierVersion{{Name: api.Version}}, api.EarlierVersions...) {
		version := current
		version.Name = each.Name
		version.Served = each.IsServed()
		version.Referenceable = each.Name == Referenceable(api)
		if each.Deprecated || each.DeprecationWarning != "" {
			version.Deprecated = new(true)
		}
		if each.DeprecationWarning != "" {
			version.DeprecationWarning = new(each.DeprecationWarning)
		}
		versions = append(versions, version)
	}
	return versions
}

func (d *Definition) setDefaults() {
	if d.API.DefaultComposition {
		d.XRD.Spec.DefaultCompositionRef = &xv2.CompositionReference{Name: d.CompositionName(xpkg.CompositionName(d.XRD.Name))}
	}
	if policy := d.API.DefaultCompositionUpdatePolicy; policy != "" {
		d.XRD.Spec.DefaultCompositionUpdatePolicy = new(corev2.UpdatePolicy(policy))
	}
}

// CompositionName returns the name of the Composition. first is the name that it has for the API's first version.
// Its compositeTypeRef is immutable, so it needs another for each later referenceable version.
func (d *Definition) CompositionName(first string) string {
	if len(d.API.EarlierVersions) == 0 || d.API.EarlierVersions[0].IsServed() {
		return first
	}
	return xpkg.CompositionName(Referenceable(d.API) + "." + first)
}

// versionProblems checks the keys of #API whose faults the API server reports on no one version, or that the CRD lacks.
func (d *Definition) versionProblems() []Problem {
	var problems []Problem
	problem := func(path fieldpath.Path, fault, remedy string) Problem {
		p := Problem{Kind: Refused, Place: d.APIPlace(path), Path: APIPath(path), Remedy: remedy}
		p.setFault(fault)
		return p
	}
	names := []string{d.API.Version}
	for i, earlier := range d.API.EarlierVersions {
		path := fieldpath.New("earlierVersions").Index(i)
		switch {
		case slices.Contains(names, earlier.Name):
			problems = append(problems, problem(path.Key("name"), fmt.Sprintf("repeats the version %q, %s", earlier.Name, refusal), "remove this entry"))
		case len(validation.IsDNS1035Label(earlier.Name)) > 0:
			problems = append(problems, problem(path.Key("name"), fmt.Sprintf("%q is not a version's name, %s", earlier.Name, refusal), `write a name such as "v1alpha1"`))
		}
		names = append(names, earlier.Name)
	}
	policies := []string{string(corev2.UpdateAutomatic), string(corev2.UpdateManual)}
	if policy := d.API.DefaultCompositionUpdatePolicy; policy != "" && !slices.Contains(policies, policy) {
		p := problem(fieldpath.New("defaultCompositionUpdatePolicy"), fmt.Sprintf("is %q, so the API server would reject the XRD", policy), `write "Automatic" or "Manual"`)
		problems = append(problems, replacing(p, policy, suggest.Closest(policy, policies)))
	}
	return problems
}

// explainWarning returns the problem behind the API server's refusal of a deprecation warning, if that is what it refuses.
func (d *Definition) explainWarning(crdField, detail string) (p Problem, ok bool) {
	var i int
	if _, err := fmt.Sscanf(crdField, "spec.versions[%d]", &i); err != nil || !strings.HasSuffix(crdField, ".deprecationWarning") {
		return p, false
	}
	path := fieldpath.New("earlierVersions").Index(i - 1).Key("deprecationWarning")
	p = Problem{Kind: Refused, Place: d.APIPlace(path), Path: APIPath(path), Remedy: "write one line of at most 256 characters"}
	p.setFault(detail + ", " + refusal)
	return p, true
}
