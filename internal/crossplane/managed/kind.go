package managed

import (
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Kind is what is known of one version of a managed kind. With no CRD, it knows only the
// conventions, our table and what the user has configured.
type Kind struct {
	schema.GroupKind
	// spec is the schema of spec. It is empty where there is no CRD.
	spec extv1.JSONSchemaProps
	// configured lists the fields that the user says need a replacement.
	configured []string
}

// NewKind reads a version of a CRD, which may be nil. replaceOn is the setting changes.replaceOn.
func NewKind(gvk schema.GroupVersionKind, crd *extv1.CustomResourceDefinition, replaceOn map[string][]string) Kind {
	k := Kind{GroupKind: gvk.GroupKind()}
	for _, name := range []string{gvk.Kind, k.GroupKind.String(), "*." + gvk.Group, "*"} {
		k.configured = append(k.configured, replaceOn[name]...)
	}
	if crd == nil {
		return k
	}
	for _, version := range crd.Spec.Versions {
		if version.Name == gvk.Version && version.Schema != nil && version.Schema.OpenAPIV3Schema != nil {
			k.spec = version.Schema.OpenAPIV3Schema.Properties["spec"]
		}
	}
	return k
}

// ForProviderPath is where a managed resource describes its external resource.
var ForProviderPath = fieldpath.New("spec", "forProvider")

// schemaOf returns the schema of the field below spec, through any lists on the way. It is empty where there is none.
func (k Kind) schemaOf(keys ...string) extv1.JSONSchemaProps {
	s := k.spec
	for _, key := range keys {
		if s.Items != nil && s.Items.Schema != nil {
			s = *s.Items.Schema
		}
		s = s.Properties[key]
	}
	return s
}

// description returns that of a field below spec.forProvider, on one line.
func (k Kind) description(keys []string) string {
	return strings.Join(strings.Fields(k.schemaOf(slices.Concat([]string{"forProvider"}, keys)...).Description), " ")
}

// TakesJSON reports whether the CRD describes a field directly below spec.forProvider as a JSON document.
func (k Kind) TakesJSON(name string) bool {
	description := k.description([]string{name})
	isPolicy := name == "policy" || strings.HasSuffix(name, "Policy")
	return !strings.Contains(description, "YAML") && (strings.Contains(description, "JSON") || isPolicy && description != "")
}

// keysOf returns a path without its list indexes.
func keysOf(path fieldpath.Path) []string {
	var keys []string
	for _, step := range path {
		if !step.IsIndex {
			keys = append(keys, step.Key)
		}
	}
	return keys
}

// Family returns an API group without the label that marks a provider's namespaced kinds, so that
// rds.aws.m.upbound.io and rds.aws.upbound.io are one.
func Family(group string) string { return strings.Replace(group, ".m.", ".", 1) }
