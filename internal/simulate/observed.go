package simulate

import (
	"path"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/crossplane/managed"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
)

// version returns the object's version of its CRD, or nil.
func (o *Object) version() *extv1.CustomResourceDefinitionVersion {
	if o.Kind.Status != apiserver.Custom {
		return nil
	}
	crd := o.Render.Module.CRD(o.GroupKind)
	if crd == nil {
		return nil
	}
	for i, version := range crd.Spec.Versions {
		if version.Name == path.Base(fieldpath.Text(o.Body, "apiVersion")) {
			return &crd.Spec.Versions[i]
		}
	}
	return nil
}

// Schema returns that of a custom resource, status included, or nil where there is no CRD.
func (o *Object) Schema() *extv1.JSONSchemaProps {
	if version := o.version(); version != nil && version.Schema != nil {
		return version.Schema.OpenAPIV3Schema
	}
	return nil
}

// IsXR reports whether the object is a nested XR whose XRD is known.
func (o *Object) IsXR() bool {
	return o.version() != nil && slices.Contains(o.Render.Module.CRD(o.GroupKind).Spec.Names.Categories, "composite")
}

var (
	// managedConditions are those that crossplane-runtime and upjet set.
	managedConditions = []string{"Ready", "Synced", "AsyncOperation", "LastAsyncOperation", "Test"}
	environmentConfig = schema.GroupKind{Group: "apiextensions.crossplane.io", Kind: "EnvironmentConfig"}
)

// NeverReports says whether a custom resource is known never to get a condition of a type.
func (o *Object) NeverReports(condition string) bool {
	if o.Kind.Status == apiserver.BuiltIn {
		return false
	}
	version := o.version()
	if version != nil {
		isShown := func(column extv1.CustomResourceColumnDefinition) bool {
			return strings.Contains(column.JSONPath, ".conditions[") && strings.Contains(column.JSONPath, condition)
		}
		if slices.ContainsFunc(version.AdditionalPrinterColumns, isShown) {
			return false
		}
	}
	_, isManaged := o.Render.Module.Managed(o)
	switch {
	case o.IsXR():
		// A function can add any condition. Available is the reason of Ready, and often taken for a type.
		return condition == "Available" || suggest.Slip(condition, []string{"Ready", "Synced"}) != ""
	case isManaged:
		return !slices.Contains(managedConditions, condition)
	case managed.IsProviderConfig(o.GroupKind.Kind) && condition == "Ready", o.GroupKind == environmentConfig:
		return true
	}
	return lacksField(o.Schema(), "status", "conditions")
}

// lacksField reports whether the API server drops a field of an object.
func lacksField(s *extv1.JSONSchemaProps, keys ...string) bool {
	for _, key := range keys {
		if s == nil || s.XPreserveUnknownFields != nil || s.AdditionalProperties != nil {
			return false
		}
		field, isDeclared := s.Properties[key]
		if !isDeclared {
			return true
		}
		s = &field
	}
	return false
}
