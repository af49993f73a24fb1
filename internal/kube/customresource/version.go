package customresource

import (
	"errors"
	"fmt"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/controller/openapi/builder"
	"k8s.io/apiextensions-apiserver/pkg/crdserverscheme"
	registry "k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/registry/rest"
	smd "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
)

// version is one served version of a CRD.
type version struct {
	kind       schema.GroupVersionKind
	schema     *apiextensions.JSONSchemaProps
	structural *structuralschema.Structural
	// server compiles the CEL rules, so only a version that is used pays for it.
	server func() (*server, error)
}

type server struct {
	*apply.Endpoint
	structural *structuralschema.Structural
	status     rest.RESTUpdateStrategy
}

func newVersion(crd *extv1.CustomResourceDefinition, of extv1.CustomResourceDefinitionVersion) (*version, error) {
	if of.Schema == nil || of.Schema.OpenAPIV3Schema == nil {
		return nil, errors.New("schema.openAPIV3Schema is missing")
	}
	v := &version{
		kind:   schema.GroupVersionKind{Group: crd.Spec.Group, Version: of.Name, Kind: crd.Spec.Names.Kind},
		schema: &apiextensions.JSONSchemaProps{},
	}
	err := extv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(of.Schema.OpenAPIV3Schema, v.schema, nil)
	if err != nil {
		return nil, err
	}
	if v.structural, err = structuralschema.NewStructural(v.schema); err != nil {
		return nil, err
	}
	if errs := structuralschema.ValidateStructural(nil, v.structural); len(errs) > 0 {
		return nil, notStructural(crd, of.Name, errs[0])
	}
	v.structural = v.structural.DeepCopy()
	if err := defaulting.PruneDefaults(v.structural); err != nil {
		return nil, err
	}
	v.server = sync.OnceValues(func() (s *server, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("%v", cause)
			}
			if err != nil {
				err = fmt.Errorf("the server could not serve CRD %s: %w", crd.Name, err)
			}
		}()
		return v.newServer(crd, of)
	})
	return v, nil
}

// newServer wires the parts as the API server's handler for custom resources does.
func (v *version) newServer(crd *extv1.CustomResourceDefinition, of extv1.CustomResourceDefinitionVersion) (*server, error) {
	models, err := builder.BuildOpenAPIV3(crd, of.Name, builder.Options{})
	if err != nil {
		return nil, err
	}
	types, err := managedfields.NewTypeConverter(models.Components.Schemas, false)
	if err != nil {
		return nil, err
	}
	validator, _, err := validation.NewSchemaValidator(v.schema)
	if err != nil {
		return nil, err
	}
	var statusValidator validation.SchemaValidator
	if status, ok := v.schema.Properties["status"]; ok {
		if statusValidator, _, err = validation.NewSchemaValidator(&status); err != nil {
			return nil, err
		}
	}
	var sub apiextensions.CustomResourceSubresources
	if of.Subresources != nil {
		if err := extv1.Convert_v1_CustomResourceSubresources_To_apiextensions_CustomResourceSubresources(of.Subresources, &sub, nil); err != nil {
			return nil, err
		}
	}
	strategy := registry.NewStrategy(crdserverscheme.NewUnstructuredObjectTyper(), crd.Spec.Scope != extv1.ClusterScoped,
		v.kind, validator, statusValidator, v.structural, sub.Status, sub.Scale, nil)
	manager, err := managedfields.NewDefaultCRDFieldManager(types, v, v, v, v.kind, v.kind.GroupVersion(), "",
		smd.NewExcludeFilterSetMap(strategy.GetResetFields()))
	if err != nil {
		return nil, err
	}
	endpoint, err := apply.NewEndpoint(apply.Config{
		Kind: v.kind, Plural: crd.Spec.Names.Plural, Types: types, Manager: manager, Strategy: strategy,
		Empty: v.empty,
		External: func(object runtime.Object) (apply.Object, error) {
			return apply.Normalize(object.(*unstructured.Unstructured).Object), nil
		},
		Read:    v.read,
		Place:   v.placeRule,
		Warning: deprecation(v.kind, of),
	})
	return &server{Endpoint: endpoint, structural: v.structural, status: registry.NewStatusStrategy(strategy)}, err
}

func deprecation(kind schema.GroupVersionKind, of extv1.CustomResourceDefinitionVersion) string {
	switch {
	case !of.Deprecated:
		return ""
	case of.DeprecationWarning != nil:
		return *of.DeprecationWarning
	}
	return fmt.Sprintf("%s %s is deprecated", kind.GroupVersion(), kind.Kind)
}

func (v *version) empty() runtime.Object {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(v.kind)
	return object
}

// read is what storage does to an object on the way out. A conversion webhook cannot be called,
// so another version is converted as by the strategy None.
func (v *version) read(stored runtime.Object) runtime.Object {
	object, ok := stored.(*unstructured.Unstructured)
	if !ok {
		return v.empty()
	}
	if apiVersion := v.kind.GroupVersion().String(); object.GetAPIVersion() != apiVersion {
		object.SetAPIVersion(apiVersion)
		entries := object.GetManagedFields()
		for i := range entries {
			entries[i].APIVersion = apiVersion
		}
		object.SetManagedFields(entries)
	}
	pruning.Prune(object.Object, v.structural, true)
	defaulting.PruneNonNullableNullsWithoutDefaults(object.Object, v.structural)
	v.Default(object)
	return object
}

// The methods below make a version the field manager's creator, defaulter and converter.
// It only ever meets objects of its own version.

func (v *version) New(schema.GroupVersionKind) (runtime.Object, error) { return v.empty(), nil }

func (v *version) Default(object runtime.Object) {
	defaulting.Default(object.(*unstructured.Unstructured).Object, v.structural)
}

func (v *version) ConvertToVersion(in runtime.Object, _ runtime.GroupVersioner) (runtime.Object, error) {
	return in, nil
}

func (v *version) Convert(_, _, _ any) error { return errors.ErrUnsupported }

func (v *version) ConvertFieldLabel(schema.GroupVersionKind, string, string) (string, string, error) {
	return "", "", errors.ErrUnsupported
}

func (s *server) validateStatus(object apply.Object, status any) []Problem {
	written := apply.Normalize(apply.Object{"apiVersion": object["apiVersion"], "kind": object["kind"], "status": status})
	if problems := s.Shape(written); len(problems) > 0 || status == nil {
		return problems
	}
	old := &unstructured.Unstructured{Object: apply.Normalize(object)}
	delete(old.Object, "status")
	old.SetResourceVersion("1")
	updated := old.DeepCopy()
	updated.Object["status"] = apply.Normalize(written)["status"]
	defaulting.Default(updated.Object, s.structural)

	_, hasSpec := object["spec"]
	var problems []Problem
	for _, p := range s.Explain(written, s.status.ValidateUpdate(s.Context(object, nil), updated, old)) {
		if p.Path.HasPrefix(fieldpath.New("status")) || len(p.Path) == 0 && hasSpec {
			problems = append(problems, p)
		}
	}
	return problems
}
