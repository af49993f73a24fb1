package schemapath

import (
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
)

// Observed knows which kinds an API can observe under each resource key: those that it composes there.
type Observed struct {
	// byKey has one object of each apiVersion and kind. Under renderer.Any it has all.
	byKey map[string][]*simulate.Object
}

// NewObserved takes the objects that were rendered, and the keys that the source spells out.
func NewObserved(seen []*simulate.Object, keys []string) *Observed {
	byKey := map[string][]*simulate.Object{}
	for _, o := range seen {
		isAlike := func(other *simulate.Object) bool {
			return other.GroupKind == o.GroupKind && other.Body["apiVersion"] == o.Body["apiVersion"] && other.Unwrapped().GroupKind == o.Unwrapped().GroupKind
		}
		for _, key := range []string{o.Key, renderer.Any} {
			if !slices.ContainsFunc(byKey[key], isAlike) {
				byKey[key] = append(byKey[key], o)
			}
		}
	}
	// A computed key may stand for a resource that no render has shown.
	if slices.ContainsFunc(keys, func(key string) bool { return byKey[key] == nil }) {
		delete(byKey, renderer.Any)
	}
	return &Observed{byKey: byKey}
}

// Objects returns one object of each kind that a key was seen with.
func (s *Observed) Objects(key string) []*simulate.Object { return s.byKey[key] }

// Lack returns nil unless every kind that a key was seen with is known to lack a field.
func (s *Observed) Lack(key string, path []string) *Lack {
	var deepest *Lack
	for _, o := range s.byKey[key] {
		found := In(o, path)
		if found == nil {
			return nil
		}
		if deepest == nil || len(found.Path) > len(deepest.Path) {
			deepest = found
		}
	}
	if deepest != nil && len(s.byKey[key]) > 1 {
		deepest.Owner = "the schema of each kind that this may be"
	}
	return deepest
}

// Field returns the schema of a field of a resource that was seen as one kind, or nil.
func (s *Observed) Field(key string, path []string) *extv1.JSONSchemaProps {
	if len(s.byKey[key]) != 1 {
		return nil
	}
	return Field(s.byKey[key][0].Schema(), path)
}

// ObservedManifest is where provider-kubernetes reports the live form of an Object's manifest.
var ObservedManifest = []string{"status", "atProvider", "manifest"}

var metadataFields = []string{
	"annotations", "creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "finalizers", "generateName",
	"generation", "labels", "managedFields", "name", "namespace", "ownerReferences", "resourceVersion", "selfLink", "uid",
}

// InMetadata is In for a path that starts with metadata.
func InMetadata(path []string) *Lack {
	switch {
	case len(path) == 1 || path[1] == renderer.Any:
		return nil
	case !slices.Contains(metadataFields, path[1]):
		return &Lack{Path: path[:2], Known: metadataFields, Owner: "an object"}
	case len(path) > 3 && (path[1] == "labels" || path[1] == "annotations"):
		// A key with dots was taken for several.
		return &Lack{Path: path[:4], Owner: "an object, whose " + path[1] + " are text and need [brackets] around a key with dots,"}
	}
	return nil
}

// In returns where a path leaves the live form of an object, or nil where that may have the field.
func In(o *simulate.Object, path []string) *Lack {
	depth := len(ObservedManifest)
	switch {
	case len(path) == 0:
		return nil
	case path[0] == "metadata":
		return InMetadata(path)
	case o.Wrapped != nil && len(path) > depth && slices.Equal(path[:depth], ObservedManifest):
		found := In(o.Wrapped, path[depth:])
		if found != nil {
			found.Path = path[:depth+len(found.Path)]
		}
		return found
	case o.Kind.Status == apiserver.BuiltIn:
		return inBuiltIn(o, path)
	}
	owner := "the CRD of "
	if o.IsXR() {
		owner = "the XRD of "
	}
	return Find(o.Schema(), path, owner+o.GroupKind.Kind)
}

// inBuiltIn asks the API server, by applying an object that has only that field.
func inBuiltIn(o *simulate.Object, path []string) *Lack {
	if path[0] == renderer.Any || path[0] == "apiVersion" || path[0] == "kind" {
		return nil
	}
	var value any = ""
	for _, key := range slices.Backward(path[1:]) {
		if key == renderer.Any {
			value = []any{value}
		} else {
			value = renderer.Object{key: value}
		}
	}
	probe := renderer.Object{
		"apiVersion": fieldpath.Text(o.Body, "apiVersion"), "kind": o.GroupKind.Kind,
		"metadata": renderer.Object{"name": o.Name(), "namespace": o.Namespace()}, path[0]: value,
	}
	for _, problem := range o.Server.Apply(probe, nil).Refusals {
		if problem.Class == apply.UnknownField && len(problem.Path) > 0 && len(problem.Path) <= len(path) {
			return &Lack{Path: path[:len(problem.Path)], Known: []string{problem.Meant}, Owner: "a " + o.GroupKind.Kind}
		}
	}
	return nil
}
