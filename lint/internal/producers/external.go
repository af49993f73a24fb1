package producers

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/cuegate/cuegate/internal/data/conform"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
)

// externalSecret returns what the External Secrets Operator writes for an ExternalSecret's spec.
func externalSecret(m simulate.Manifest, spec fieldpath.Field, ownName string) []Producer {
	target := spec.Get("target")
	policy := target.Text("creationPolicy")
	if policy == "None" {
		return nil
	}
	p := named(m.Namespace, target.Get("name"))
	if p.Name == "" {
		p.Name, p.NamePath = ownName, m.Path.Key("metadata", "name")
	}
	p.Kind = cmp.Or(target.Text("manifest", "kind"), Secret)
	p.Creates = policy != "Merge"

	template := target.Get("template")
	keys := template.Get("data").Keys()
	from := template.Items("templateFrom")
	from = slices.DeleteFunc(from, func(source fieldpath.Field) bool {
		return source.Text("target") == "Labels" || source.Text("target") == "Annotations"
	})
	p.add(keys...)
	p.Open, p.KeysPath = len(from) > 0, template.Path.Key("data")
	// A template's keys replace the fetched ones, unless it says to merge them.
	if len(keys)+len(from) == 0 || template.Text("mergePolicy") == "Merge" {
		for _, entry := range spec.Items("data") {
			p.add(entry.Text("secretKey"))
		}
		p.Open, p.KeysPath = p.Open || len(spec.Items("dataFrom")) > 0, spec.Path.Key("data")
	}
	return []Producer{p}
}

func clusterExternalSecret(m simulate.Manifest, r *simulate.Render) []Producer {
	spec := m.Get("spec")
	found := externalSecret(m, spec.Get("externalSecretSpec"), cmp.Or(spec.Text("externalSecretName"), m.Name))
	selectors := spec.Items("namespaceSelectors")
	if single := spec.Get("namespaceSelector"); single.Value != nil {
		selectors = append(selectors, single)
	}
	for i := range found {
		found[i].Namespace = ""
		found[i].reaches = func(namespace string) bool {
			return slices.ContainsFunc(spec.Items("namespaces"), func(item fieldpath.Field) bool { return item.Text() == namespace }) ||
				slices.ContainsFunc(selectors, func(selector fieldpath.Field) bool { return maySelect(selector, namespace, r) })
		}
	}
	return found
}

// maySelect reports whether a label selector can match a namespace. Of one that the module does
// not render, only the label with its name is known.
func maySelect(written fieldpath.Field, namespace string, r *simulate.Render) bool {
	var selector metav1.LabelSelector
	if _, fault := conform.Decode(written.Value, &selector); fault != nil {
		return false
	}
	parsed, err := metav1.LabelSelectorAsSelector(&selector)
	if err != nil {
		return false
	}
	known := labels.Set{corev1.LabelMetadataName: namespace}
	for _, o := range r.Objects() {
		if m := o.Manifest(); m.GroupKind.String() == "Namespace" && m.Name == namespace {
			for _, key := range m.Get("metadata", "labels").Keys() {
				known[key] = m.Text("metadata", "labels", key)
			}
			return parsed.Matches(known)
		}
	}
	requirements, _ := parsed.Requirements()
	return !slices.ContainsFunc(requirements, func(q labels.Requirement) bool { return known.Has(q.Key()) && !q.Matches(known) })
}
