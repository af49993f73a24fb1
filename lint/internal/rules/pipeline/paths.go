package pipeline

import (
	"fmt"
	"maps"
	"path"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/check"
)

// lack is where a path leaves a schema.
type lack struct {
	// path ends in the field that is not there. known lists those that are.
	path  []string
	known []string
	// owner names the schema.
	owner string
}

func (l *lack) String() string {
	return fmt.Sprintf("%s has no field %s%s", l.owner, step.Spell(l.path), suggest.DidYouMean(l.path[len(l.path)-1], l.known))
}

// findLack follows a path through the schema of a whole object. It returns nil where the object may have the field.
func findLack(schema *extv1.JSONSchemaProps, path []string, owner string) *lack {
	if len(path) == 0 || slices.Contains([]string{"apiVersion", "kind", "metadata"}, path[0]) {
		return nil
	}
	for i, key := range path {
		if schema == nil || schema.Type == "" || schema.XEmbeddedResource {
			return nil
		}
		field, isDeclared := schema.Properties[key]
		switch {
		case isDeclared:
			schema = &field
		case schema.Type == "array" && key == renderer.Any || schema.AdditionalProperties != nil:
			schema = xrd.ElementOf(schema)
		case key == renderer.Any || schema.XPreserveUnknownFields != nil && *schema.XPreserveUnknownFields:
			return nil
		default:
			return &lack{path: path[:i+1], known: slices.Sorted(maps.Keys(schema.Properties)), owner: owner}
		}
	}
	return nil
}

// fieldAt returns the schema of a field, or nil where it is not declared.
func fieldAt(schema *extv1.JSONSchemaProps, path []string) *extv1.JSONSchemaProps {
	for _, key := range path {
		if schema == nil {
			return nil
		}
		field, isDeclared := schema.Properties[key]
		if isDeclared {
			schema = &field
		} else {
			schema = xrd.ElementOf(schema)
		}
	}
	return schema
}

// lackInComposite leaves Crossplane's own fields alone: a template may read those of both its major versions.
func lackInComposite(p *check.Pass, path []string) *lack {
	isMachinery := len(path) > 1 && (path[0] == "spec" && renderer.Reserved(path[1]) || path[0] == "status" && slices.Contains(ownStatus, path[1]))
	if isMachinery {
		return nil
	}
	return findLack(compositionOf(p).Schema(), path, "the XRD")
}

var ownStatus = []string{"conditions", "connectionDetails", "claimConditionTypes", "crossplane"}

// composedSchemas finds the schemas of the custom resources that were seen under each resource name.
type composedSchemas map[string][]*simulate.Object

func schemasOf(p *check.Pass) composedSchemas {
	byName := composedSchemas{}
	for _, o := range p.Seen() {
		sameKind := func(other *simulate.Object) bool {
			return other.GroupKind == o.GroupKind && other.Body["apiVersion"] == o.Body["apiVersion"]
		}
		if !slices.ContainsFunc(byName[o.Key], sameKind) {
			byName[o.Key] = append(byName[o.Key], o)
		}
	}
	return byName
}

// lack returns nil unless every kind that the resource was seen as has a CRD, and lacks the field.
func (s composedSchemas) lack(p *check.Pass, name string, path []string) *lack {
	var found *lack
	for _, o := range s[name] {
		found = findLack(schemaOf(p, o), path, "the CRD of "+o.GroupKind.Kind)
		if found == nil {
			return nil
		}
	}
	return found
}

// field returns the schema of a field of a resource that was seen as one kind, or of the XR for the name "".
func (s composedSchemas) field(p *check.Pass, name string, path []string) *extv1.JSONSchemaProps {
	if name == "" {
		return fieldAt(compositionOf(p).Schema(), path)
	}
	if len(s[name]) != 1 {
		return nil
	}
	return fieldAt(schemaOf(p, s[name][0]), path)
}

func schemaOf(p *check.Pass, o *simulate.Object) *extv1.JSONSchemaProps {
	if o.Kind.Status != apiserver.Custom {
		return nil
	}
	definition, _ := p.Definition(o.GroupKind) // the object rules report a CRD that cannot be read
	if definition == nil {
		return nil
	}
	for _, version := range definition.CRD.Spec.Versions {
		if version.Name == path.Base(fieldpath.Text(o.Body, "apiVersion")) && version.Schema != nil {
			return version.Schema.OpenAPIV3Schema
		}
	}
	return nil
}
