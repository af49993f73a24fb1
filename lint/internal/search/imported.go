package search

import (
	"maps"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// An imported type, such as Kubernetes' Toleration, admits much that the API server refuses, and the
// author cannot edit it. Where it is passed on unchanged, a few samples stand for all that is in it,
// and what is refused within it is one warning.

// isForeign reports whether the field at a path has no line of its own in the author's files.
func (s *searcher) isForeign(path fieldpath.Path) bool {
	at := s.XRD.Place(path)
	return at == s.XRD.Place(path[:len(path)-1]) && at != s.XRD.APIPlace(nil)
}

// part is a schema within that of the spec.
type part struct {
	path   fieldpath.Path
	schema *extv1.JSONSchemaProps
	// named tells a struct's field from the members of a collection.
	named bool
}

func (p part) parts() []part {
	var parts []part
	for _, name := range slices.Sorted(maps.Keys(p.schema.Properties)) {
		parts = append(parts, part{path: p.path.Key(name), schema: new(p.schema.Properties[name]), named: true})
	}
	if p.schema.Items != nil && p.schema.Items.Schema != nil {
		parts = append(parts, part{path: p.path.Index(0), schema: p.schema.Items.Schema})
	}
	if p.schema.AdditionalProperties != nil && p.schema.AdditionalProperties.Schema != nil {
		parts = append(parts, part{path: p.path.Key("*"), schema: p.schema.AdditionalProperties.Schema})
	}
	return parts
}

// origins reports whether any of the named fields within a part is a dependency's, and any the author's.
func (s *searcher) origins(p part) (foreign, own bool) {
	for _, inner := range p.parts() {
		if inner.named {
			isForeign := s.isForeign(inner.path)
			foreign = foreign || isForeign
			own = own || !isForeign
		}
		foreignWithin, ownWithin := s.origins(inner)
		foreign = foreign || foreignWithin
		own = own || ownWithin
	}
	return foreign, own
}

// importedTypes returns the outermost fields within a part that hold nothing of the author's.
func (s *searcher) importedTypes(p part) []part {
	var found []part
	for _, inner := range p.parts() {
		foreign, own := s.origins(inner)
		isCollection := len(inner.schema.Properties) == 0 && len(inner.parts()) > 0
		if inner.named && !own && (foreign || isCollection && s.isForeign(inner.path)) {
			found = append(found, inner)
		} else {
			found = append(found, s.importedTypes(inner)...)
		}
	}
	return found
}

func pathsOf(parts []part) []fieldpath.Path {
	paths := make([]fieldpath.Path, len(parts))
	for i, p := range parts {
		paths[i] = p.path
	}
	return paths
}

// importedFields returns the fields that are sampled, and the structs of which a dependency declares some field.
func (s *searcher) importedFields() []*specgen.Field {
	var fields []*specgen.Field
	for _, f := range s.space.Fields {
		isImported := f.Sampled
		for name := range f.Schema.Properties {
			isImported = isImported || f.Parent != nil && s.isForeign(f.Path.Key(name))
		}
		if isImported {
			fields = append(fields, f)
		}
	}
	return fields
}
