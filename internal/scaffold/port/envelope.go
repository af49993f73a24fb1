package port

import (
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// carriedKeys are the keys of an XRD's spec that #API has, or that have a message of their own.
var carriedKeys = []string{
	"group", "names", "scope", "versions", "claimNames", "connectionSecretKeys", "defaultCompositeDeletePolicy",
	"defaultCompositionRef", "defaultCompositionUpdatePolicy",
}

// withCompositionDefaults returns the XRD with an API that says what a new XR gets if it names no Composition.
func (p *porter) withCompositionDefaults() *xrd.Definition {
	d := *p.old.XRD
	spec := p.old.Manifests.XRDObject.Field("spec")
	d.API.DefaultCompositionUpdatePolicy = spec.Text("defaultCompositionUpdatePolicy")
	ref := spec.Get("defaultCompositionRef")
	d.API.DefaultComposition = ref.Written && ref.Text("name") == p.old.Name
	if ref.Written && !d.API.DefaultComposition {
		p.lose(d.ManifestPlace(ref.Path), "the default Composition %q, which is not the one that is ported", ref.Text("name"))
	}
	return &d
}

// listEnvelope lists what the XRD says beside its schema, and #API cannot.
func (p *porter) listEnvelope() {
	d := p.old.XRD
	spec := p.old.Manifests.XRDObject.Field("spec")
	lose := func(field fieldpath.Field, format string, args ...any) {
		p.lose(d.ManifestPlace(field.Path), format, args...)
	}
	if d.Legacy {
		p.listLegacy()
	}
	for _, key := range spec.Keys() {
		if !slices.Contains(carriedKeys, key) {
			lose(spec.Get(key), "the XRD's spec.%s", key)
		}
	}
	for _, name := range [][2]string{{"singular", strings.ToLower(d.API.Kind)}, {"listKind", d.API.Kind + "List"}} {
		if written := spec.Get("names", name[0]); written.Written && written.Text() != name[1] {
			lose(written, "the %s name %q, which becomes %q; Crossplane rejects that change to an installed XRD", name[0], written.Text(), name[1])
		}
	}
	for _, version := range spec.Items("versions") {
		if version.Text("name") != d.API.Version {
			lose(version, "version %s, since a module has one schema; #API.earlierVersions serves it under more names", version.Text("name"))
		} else if rules := version.Get("schema", "openAPIV3Schema", "x-kubernetes-validations"); rules.Written {
			lose(rules, "the CEL rules on the whole XR; those that read only its spec can move to #Spec")
		}
	}
}

// listLegacy lists what only an XRD of Crossplane 1 has. A module's XRD is of v2.
func (p *porter) listLegacy() {
	d := p.old.XRD
	p.lose(d.ManifestPlace(fieldpath.New("apiVersion")),
		"the scope LegacyCluster: the module's XRD is v2 with scope Cluster, and needs Crossplane 2. Crossplane rejects a change of scope, "+
			"and deleting the installed XRD deletes every XR, so existing XRs cannot move to the module in place")
	if d.Claim != nil {
		p.lose(d.ManifestPlace(fieldpath.New("spec", "claimNames")),
			"the claim %s: v2 has no claims, so users create a %s themselves, and there is no spec.claimRef. To keep it in their namespace, set scope to Namespaced in #API",
			d.ClaimKind(), d.API.Kind)
	}
	p.lose(d.ManifestPlace(fieldpath.New("spec", "connectionSecretKeys")),
		"connection secrets: a v2 XR has no writeConnectionSecretToRef, so compose one with contract.#ConnectionSecret. Its compositionRef and the like move under spec.crossplane")
}
