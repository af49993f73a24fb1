package engine

import (
	"maps"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// crossplaneManager starts the name under which Crossplane applies each composed resource.
const crossplaneManager = "apiextensions.crossplane.io/composed"

// cede takes out of a resource what another manager owns at or below the paths. Crossplane applies
// with force, so it would take those fields back on every reconcile. A field that no one else owns
// stays, since the API server removes a field once its last manager stops applying it.
func (r *Result) cede(key string, paths []string, observed Object) {
	if len(paths) == 0 || observed == nil {
		return
	}
	resource := r.Resources[key]
	kept := resource.Object
	for _, entry := range fieldpath.Root(observed).Items("metadata", "managedFields") {
		if strings.HasPrefix(entry.Text("manager"), crossplaneManager) {
			continue
		}
		owned, _ := entry.Get("fieldsV1").Value.(Object)
		for _, text := range paths {
			if path := fieldpath.Parse(text); len(path) > 0 {
				kept = withoutOwned(kept, owned, path)
			}
		}
	}
	// A manager may take a field over after this observation. The API server then rejects the apply, and Crossplane tries again.
	if version := fieldpath.Text(observed, "metadata", "resourceVersion"); version != "" {
		kept = fieldpath.Merge(kept, Object{"metadata": Object{"resourceVersion": version}})
	}
	if r.Unceded == nil {
		r.Unceded = map[string]Object{}
	}
	r.Unceded[key] = resource.Object
	resource.Object = kept
	r.Resources[key] = resource
}

// withoutOwned returns a copy of fields without the values at or below a path that a manager's
// fieldsV1 lists as its own. Lists in a CRD's spec are atomic, so each is owned whole.
func withoutOwned(fields, owned Object, path Path) Object {
	kept := maps.Clone(fields)
	for name, value := range fields {
		below, isOwned := owned["f:"+name].(Object)
		if !isOwned || len(path) > 0 && path[0].Key != name {
			continue
		}
		rest := path[min(1, len(path)):]
		if inner, isMap := value.(Object); isMap {
			kept[name] = withoutOwned(inner, below, rest)
		} else if len(rest) == 0 && len(below) == 0 {
			delete(kept, name)
		}
	}
	return kept
}
