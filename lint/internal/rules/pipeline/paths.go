package pipeline

import (
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/schemapath"
)

// lackInComposite leaves Crossplane's own fields alone: a template may read those of both its major versions.
func lackInComposite(p *check.Pass, path []string) *schemapath.Lack {
	isMachinery := len(path) > 1 && (path[0] == "spec" && renderer.Reserved(path[1]) || path[0] == "status" && slices.Contains(ownStatus, path[1]))
	if isMachinery {
		return nil
	}
	return schemapath.Find(compositionOf(p).Schema(), path, "the XRD")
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
func (s composedSchemas) lack(name string, path []string) *schemapath.Lack {
	var found *schemapath.Lack
	for _, o := range s[name] {
		found = schemapath.Find(o.Schema(), path, "the CRD of "+o.GroupKind.Kind)
		if found == nil {
			return nil
		}
	}
	return found
}

// field returns the schema of a field of a resource that was seen as one kind, or of the XR for the name "".
func (s composedSchemas) field(p *check.Pass, name string, path []string) *extv1.JSONSchemaProps {
	if name == "" {
		return schemapath.Field(compositionOf(p).Schema(), path)
	}
	if len(s[name]) != 1 {
		return nil
	}
	return schemapath.Field(s[name][0].Schema(), path)
}
