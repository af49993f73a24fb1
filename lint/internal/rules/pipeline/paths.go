package pipeline

import (
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/schemapath"
)

// lackInComposite lets a template read the fields that Crossplane adds in another scope, since it may be
// written for both major versions. A patch has no way to fall back.
func lackInComposite(p *check.Pass, path []string, isPatch bool) *schemapath.Lack {
	if len(path) > 1 && path[0] == "metadata" {
		if isPatch && path[1] == "namespace" && p.Scope == contract.ScopeCluster {
			return &schemapath.Lack{Path: path[:2], Owner: "a cluster-scoped XR"}
		}
		return schemapath.InMetadata(path)
	}
	found := schemapath.Find(compositionOf(p).Schema(), path, "the XRD")
	if found == nil || len(path) < 2 {
		return found
	}
	if path[0] == "status" && slices.Contains(ownStatus, path[1]) {
		return nil
	}
	if path[0] == "spec" && renderer.Reserved(path[1]) && len(found.Path) <= 2 && !isPatch {
		return nil
	}
	return found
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
	// Where two objects share a name, the patches of one would be checked against the other.
	for _, r := range seenRenders(p) {
		for _, replaced := range composition.OutcomeOf(r.Result).Replaced {
			delete(byName, replaced.Name)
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

// inRequest returns the schema of a field of the XR or of an observed resource, by its path in a request, or nil.
func (s composedSchemas) inRequest(p *check.Pass, path []string) *extv1.JSONSchemaProps {
	if below, isComposite := step.Below(path, step.CompositePath...); isComposite {
		return s.field(p, "", below)
	}
	// NAME.resource...
	if below, _ := step.Below(path, step.ObservedPath...); len(below) > 2 {
		return s.field(p, below[0], below[2:])
	}
	return nil
}
