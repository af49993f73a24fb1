package managed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/crossplane/managed"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var managedProviderConfig = &check.Rule{
	ID: "managed/provider-config", Severity: lint.Warning,
	Summary: "providerConfigRef has the wrong kind or scope, or misspells the name of the XR's provider config",
	Doc: "A namespaced managed resource uses a ProviderConfig of its own namespace or a ClusterProviderConfig, both from the provider's .m. API group. " +
		"A cluster-scoped one uses a ProviderConfig of the group without .m. The CRD checks none of this, and the provider then cannot connect.",
	Remedy: "make providerConfigRef and the provider config agree",
	Hooks:  check.Hooks{Object: checkProviderConfig},
}

func checkProviderConfig(p *check.Pass, o *simulate.Object) {
	ref := fieldpath.Root(o.Body).Get("spec", "providerConfigRef")
	if !ref.Written || o.Wrapper != nil || len(o.Verdict.Refusals) > 0 || o.Unknown(ref.Path) {
		return
	}
	if _, isManaged := o.Render.Module.Managed(o); !isManaged {
		return
	}
	kind := ref.Get("kind")
	if kind.Text() != "" && !managed.IsProviderConfig(kind.Text()) {
		f := finding.About(o, kind.Path, "providerConfigRef.kind is %q, which the provider does not have", kind.Text())
		f.Remedy = "write ProviderConfig for one in the same namespace, or ClusterProviderConfig"
		p.Report(f)
		return
	}

	name := ref.Get("name")
	resolves := func(r *simulate.Render) bool {
		return slices.ContainsFunc(providerConfigs(r, o), func(config *simulate.Object) bool {
			_, why := mismatch(o, ref, config)
			return hasName(config, name.Text()) && why == ""
		})
	}
	// Nearly every cluster has one called default, whatever else is composed.
	if resolves(o.Render) || name.Text() == "" || name.Text() == "default" && kind.Text() != "ProviderConfig" {
		return
	}
	configs := providerConfigs(o.Render, o)
	var f lint.Finding
	meant := nearlyNamed(name.Text(), configs)
	if i := slices.IndexFunc(configs, func(config *simulate.Object) bool { return config.Name() == name.Text() }); i >= 0 {
		meant = configs[i]
		at, why := mismatch(o, ref, meant)
		f = finding.About(o, at, "providerConfigRef cannot find %s: %s", meant, why)
	} else if meant != nil && !slices.Contains(suppliedText(o.Render), name.Text()) {
		f = finding.About(o, name.Path, "providerConfigRef names %q, but %s", name.Text(), nameOf(meant))
	} else {
		return
	}
	if !comesLater(o.Render, resolves) {
		f.Related = []lint.Related{{Place: meant.KeyPlace(), Message: "it is composed here"}}
		p.Report(f)
	}
}

// providerConfigs returns those of a render that belong to a managed resource's provider.
func providerConfigs(r *simulate.Render, of *simulate.Object) []*simulate.Object {
	return slices.DeleteFunc(slices.Clone(r.Objects()), func(o *simulate.Object) bool {
		sameProvider := strings.HasSuffix("."+managed.Family(of.GroupKind.Group), "."+managed.Family(o.GroupKind.Group))
		return !managed.IsProviderConfig(o.GroupKind.Kind) || !sameProvider
	})
}

// mismatch says why a managed resource cannot use a provider config of the right name, and where. It returns "" if it can.
func mismatch(o *simulate.Object, ref fieldpath.Field, config *simulate.Object) (fieldpath.Path, string) {
	isNamespaced := func(o *simulate.Object) bool { return managed.Family(o.GroupKind.Group) != o.GroupKind.Group }
	kind := ref.Get("kind")
	switch {
	case isNamespaced(o) && !isNamespaced(config):
		return ref.Path.Key("name"), fmt.Sprintf("%s serves only cluster-scoped managed resources", config.GroupKind.Group)
	case !isNamespaced(o) && isNamespaced(config):
		return ref.Path.Key("name"), fmt.Sprintf("%s serves only namespaced managed resources", config.GroupKind.Group)
	case kind.Text() != "" && kind.Text() != config.GroupKind.Kind:
		return kind.Path, fmt.Sprintf("it asks for a %s", kind.Text())
	case kind.Text() == "ProviderConfig" && config.Namespace() != o.Namespace():
		return ref.Path.Key("name"), fmt.Sprintf("that is in the namespace %q, and this resource in %q", config.Namespace(), o.Namespace())
	}
	return nil, ""
}
