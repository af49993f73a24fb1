package lifecycle

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// edit is one thing that a user does to an XR's spec.
type edit struct {
	field *specgen.Field
	// path starts with spec. For drop it leads to the item.
	path fieldpath.Path
	kind editKind
	// old is nil for add, and value is nil for remove and drop.
	old, value any
}

// editKind sorts edits into those that can be made at once without hiding each other.
type editKind int

// The kinds, in the order in which they are played.
const (
	// drop takes the first of several items out of a list.
	drop editKind = iota
	// change gives text or a number another value, and changeInItem does so within a list or a map.
	change
	changeInItem
	// add sets a field that was left out, appends an item, or switches something on.
	add
	// choose and chooseAgain pick other values of an enum.
	choose
	chooseAgain
	switchOff
	// remove leaves out a value or a map's entry, and removeStruct an optional struct.
	remove
	removeStruct
	editKinds
)

// edited returns a copy of a spec with edits made. One whose place an earlier edit took away is left out.
func edited(spec renderer.Object, edits []edit) renderer.Object {
	xr := renderer.Object{"spec": runtime.DeepCopyJSON(spec)}
	for _, e := range edits {
		path := e.path
		value := runtime.DeepCopyJSONValue(e.value)
		if e.kind == drop {
			last := len(path) - 1
			list, _ := path[:last].Get(xr)
			items, _ := list.([]any)
			if path[last].Index >= len(items) {
				continue
			}
			value = slices.Delete(items, path[last].Index, path[last].Index+1)
			path = path[:last]
		}
		put(xr, path, value)
	}
	return xr["spec"].(renderer.Object)
}

// put sets the value at a path, or removes the field for nil.
func put(doc renderer.Object, path fieldpath.Path, value any) {
	last := path[len(path)-1]
	parent, _ := path[:len(path)-1].Get(doc)
	switch parent := parent.(type) {
	case renderer.Object:
		parent[last.Key] = value
		if value == nil {
			delete(parent, last.Key)
		}
	case []any:
		if last.Index < len(parent) {
			parent[last.Index] = value
		}
	}
}

// describe says what the user did, to follow "after".
func (p *player) describe(e edit, spec renderer.Object) string {
	show := func(value any) string {
		return secrets.Show(renderer.Object{"spec": spec}, e.path, p.Secrets.Mask(value))
	}
	switch {
	case e.kind == drop:
		item := e.old
		if name := fieldpath.Text(item, "name"); name != "" {
			item = name
		}
		if _, isStruct := item.(renderer.Object); isStruct {
			return "removing the first item of " + e.field.String()
		}
		return fmt.Sprintf("removing %s from %s", show(item), e.field)
	case e.value == nil:
		return "removing " + e.path.String()
	case e.old == nil:
		return "setting " + e.path.String()
	}
	switch e.value.(type) {
	case []any, renderer.Object:
		return "adding to " + e.path.String()
	}
	return fmt.Sprintf("changing %s from %s to %s", e.path, show(e.old), show(e.value))
}
