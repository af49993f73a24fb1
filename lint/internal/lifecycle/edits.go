package lifecycle

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"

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

// fullSpec returns a spec with every field set, every switch on, and two items in each list.
// The fields at the paths in except stay as empty as they can be.
func fullSpec(space *specgen.Space, except []fieldpath.Path) renderer.Object {
	row := space.Base()
	for _, f := range space.Fields {
		if f.Path == nil || slices.ContainsFunc(except, f.Path.HasPrefix) {
			continue
		}
		if c := fullestChoice(f); c != nil {
			row = row.With(c)
		}
	}
	return space.Spec(row)
}

func fullestChoice(f *specgen.Field) *specgen.Choice {
	var best *specgen.Choice
	rank := func(c *specgen.Choice) int {
		switch {
		case c == nil || c.Hostile():
			return 0
		case c.Kind == specgen.Present || c.Kind == specgen.Items && c.Count == 2 || c.Value == true:
			return 3
		case c.Kind == specgen.Items && c.Count == 1:
			return 2
		case isPlainValue(c) && f.Default == nil:
			return 1
		}
		return 0
	}
	for _, c := range f.Choices {
		if rank(c) > rank(best) {
			best = c
		}
	}
	return best
}

func isPlainValue(c *specgen.Choice) bool {
	isValue := c.Kind == specgen.Literal || c.Kind == specgen.Number || c.Kind == specgen.Text
	return isValue && !c.Hostile() && c.Value != "" && c.Value != int64(0)
}

// editsOf lists what a user may do to a spec. Within a list or a map, only the first member is edited,
// unless everyMember is set.
func (p *player) editsOf(spec renderer.Object, everyMember bool) []edit {
	children := map[*specgen.Field][]*specgen.Field{}
	for _, f := range p.space.Fields {
		if f.Path != nil && !f.IsKey {
			parent := f.Parent
			if len(f.Path) == 2 {
				parent = nil
			}
			if len(f.Path) > 1 {
				children[parent] = append(children[parent], f)
			}
		}
	}
	lister := &editLister{children: children, everyMember: everyMember}
	lister.fields(nil, fieldpath.New("spec"), spec, p.full, false)
	return lister.edits
}

type editLister struct {
	children    map[*specgen.Field][]*specgen.Field
	everyMember bool
	edits       []edit
}

func (l *editLister) note(f *specgen.Field, path fieldpath.Path, kind editKind, old, value any) {
	l.edits = append(l.edits, edit{field: f, path: path, kind: kind, old: old, value: value})
}

// fields lists the edits of a struct's fields. full is the same struct in the full spec.
func (l *editLister) fields(parent *specgen.Field, at fieldpath.Path, fields, full renderer.Object, inItem bool) {
	for _, f := range l.children[parent] {
		name := f.Path[len(f.Path)-1].Key
		value, isSet := fields[name]
		if !isSet {
			if full[name] != nil {
				l.note(f, at.Key(name), add, nil, full[name])
			}
			continue
		}
		if f.Default == nil && f.Choices[0].Kind == specgen.Absent {
			kind := remove
			if _, isStruct := value.(renderer.Object); isStruct {
				kind = removeStruct
			}
			l.note(f, at.Key(name), kind, value, nil)
		}
		l.value(f, at.Key(name), value, full[name], inItem)
	}
}

func (l *editLister) value(f *specgen.Field, at fieldpath.Path, value, full any, inItem bool) {
	switch value := value.(type) {
	case renderer.Object:
		fullFields, _ := full.(renderer.Object)
		if f.IsMap() {
			l.entries(f, at, value, fullFields)
		} else {
			l.fields(f, at, value, fullFields, inItem)
		}
	case []any:
		fullItems, _ := full.([]any)
		l.items(f, at, value, fullItems)
	case bool:
		if value {
			l.note(f, at, switchOff, true, false)
		} else {
			l.note(f, at, add, false, true)
		}
	case nil:
	default:
		l.scalar(f, at, value, inItem)
	}
}

func (l *editLister) items(f *specgen.Field, at fieldpath.Path, items, full []any) {
	if len(items) > 1 {
		l.note(f, at.Index(0), drop, items[0], nil)
	} else if len(full) > len(items) {
		l.note(f, at, add, items, slices.Concat(items, full[len(items):]))
	}
	var fullItem any
	if len(full) > 0 {
		fullItem = full[0]
	}
	for i, item := range items {
		if len(l.children[f]) > 0 && (i == 0 || l.everyMember) {
			l.value(l.children[f][0], at.Index(i), item, fullItem, true)
		}
	}
}

func (l *editLister) entries(f *specgen.Field, at fieldpath.Path, entries, full renderer.Object) {
	if len(entries) == 0 && len(full) > 0 {
		l.note(f, at, add, entries, full)
	}
	for i, key := range slices.Sorted(maps.Keys(entries)) {
		if i == 0 {
			l.note(f, at.Key(key), remove, entries[key], nil)
		}
		if len(l.children[f]) > 0 && (i == 0 || l.everyMember) {
			l.value(l.children[f][0], at.Key(key), entries[key], nil, true)
		}
	}
}

func (l *editLister) scalar(f *specgen.Field, at fieldpath.Path, value any, inItem bool) {
	others := otherValues(f, value)
	switch {
	case len(others) == 0:
	case len(f.Schema.Enum) > 0:
		l.note(f, at, choose, value, others[0])
		if len(others) > 1 {
			l.note(f, at, chooseAgain, value, others[len(others)-1])
		}
	case inItem:
		l.note(f, at, changeInItem, value, others[0])
	default:
		l.note(f, at, change, value, others[0])
	}
}

var firstNumber = regexp.MustCompile(`[1-9][0-9]{0,8}`)

// otherValues returns values that a user may give a field instead, the most likely first. A number
// only grows, since a smaller one is often meant to take something away.
func otherValues(f *specgen.Field, value any) []any {
	var others []any
	switch value := value.(type) {
	case int64:
		others = append(others, value+1)
	case string:
		if at := firstNumber.FindStringIndex(value); at != nil {
			number, _ := strconv.Atoi(value[at[0]:at[1]])
			others = append(others, value[:at[0]]+strconv.Itoa(number+1)+value[at[1]:])
		}
		others = append(others, value+"b")
	}
	for _, c := range f.Choices {
		if isPlainValue(c) {
			others = append(others, c.Value)
		}
	}
	if f.Default != nil {
		others = append(others, f.Default)
	}
	now, isNumber := specgen.Float(value)
	return slices.DeleteFunc(others, func(other any) bool {
		next, _ := specgen.Float(other)
		return reflect.DeepEqual(other, value) || isNumber && next < now && len(f.Schema.Enum) == 0 || !f.Admits(other)
	})
}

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
