package lifecycle

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// editsOf lists what a user may do to a spec. Within a list or a map, only the first member is edited,
// unless everyMember is set.
func (p *player) editsOf(spec renderer.Object, everyMember bool) []edit {
	children := map[*specgen.Field][]*specgen.Field{}
	for _, f := range p.space.Fields {
		if len(f.Path) < 2 || f.IsKey {
			continue
		}
		parent := f.Parent
		if len(f.Path) == 2 {
			parent = nil // it is a field of the spec itself
		}
		children[parent] = append(children[parent], f)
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
