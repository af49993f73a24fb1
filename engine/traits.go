package engine

import (
	"slices"
	"strings"

	"cuelang.org/go/cue"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// traitsPackage makes whole entries of out.resources, so no line of theirs is the author's.
const traitsPackage = "cuegate.dev/traits"

// traitsID returns the ID that the package's hidden fields have, or "" if it is not imported.
func (m *Module) traitsID() string {
	for _, instance := range m.instance.Dependencies() {
		if path, _, _ := strings.Cut(instance.ImportPath, "@"); path == traitsPackage {
			return instance.ID()
		}
	}
	return ""
}

// given is a part of what the author gave a workload.
type given struct {
	path  Path
	value cue.Value
}

func (in given) fields(options ...cue.Option) []given {
	var found []given
	v, _ := in.value.Default()
	if items, err := v.List(); err == nil {
		for i := 0; items.Next(); i++ {
			found = append(found, given{in.path.Index(i), items.Value()})
		}
	} else if fields, err := v.Fields(options...); err == nil {
		for fields.Next() {
			name := fields.Selector().String()
			if fields.Selector().IsString() {
				name = fields.Selector().Unquoted()
			}
			found = append(found, given{in.path.Key(name), fields.Value()})
		}
	}
	return found
}

// findInTraits places a field of an entry that the traits made: on the input that has the
// field's value, or else on the trait. The spot is empty for any other entry.
func (r *Result) findInTraits(path Path) locate.Spot {
	id := r.module.traits
	key := path[1].Key
	maker, ok := workloadOf(given{value: r.value}, id, key, 0)
	if !ok {
		return locate.Spot{}
	}
	own := slices.DeleteFunc(maker.fields(), func(in given) bool {
		return slices.Contains([]string{"input", "traits", "identity", "resources"}, in.path[len(in.path)-1].Key)
	})
	if component, err := locate.Step(maker.value, fieldpath.Step{Key: "component"}).String(); err == nil {
		key = strings.TrimPrefix(key, component+"-")
	}
	all := given{maker.path.Key("traits"), locate.Step(maker.value, fieldpath.Step{Key: "traits"})}
	for _, trait := range all.fields() {
		for _, candidate := range append(trait.fields(), trait) {
			if candidate.value.LookupPath(cue.MakePath(cue.Hid("_resources", id), cue.Str(key))).Exists() {
				maker, own = candidate, candidate.fields()
			}
		}
	}

	wanted, _ := locate.Lookup(r.value, fieldpath.New("out").Join(path)).Default()
	var best locate.Spot
	if kind := wanted.Kind(); len(path) > 3 && kind != cue.BottomKind && kind != cue.StructKind && kind != cue.ListKind {
		for len(own) > 0 {
			next := own[0]
			own = append(own[1:], next.fields()...)
			if value, _ := next.value.Default(); value.Kind() != kind || !value.Equals(wanted) {
				continue
			}
			spot := r.module.locator.Find(r.value, next.path)
			sameName := next.path[len(next.path)-1] == path[len(path)-1]
			if spot.Depth > len(maker.path) && sameName {
				return spot
			}
			if spot.Depth > len(maker.path) && best.Node == nil && kind != cue.BoolKind {
				best = spot
			}
		}
	}
	if best.Node == nil {
		best = r.module.locator.Find(r.value, maker.path)
		best.Exact = false
	}
	return best
}

// workloadOf finds, near the top of the module, the #Workload or #Standalone that makes an entry.
func workloadOf(at given, id, key string, depth int) (given, bool) {
	if at.value.LookupPath(cue.MakePath(cue.Hid("_workload", id))).Exists() {
		return at, locate.Lookup(at.value, fieldpath.New("resources", key)).Exists()
	}
	const deepest = 3
	if depth == deepest || at.path.String() == "out.input" || at.path.String() == "out.resources" {
		return given{}, false
	}
	for _, field := range at.fields(cue.Hidden(true), cue.Definitions(false)) {
		if found, ok := workloadOf(field, id, key, depth+1); ok {
			return found, true
		}
	}
	return given{}, false
}
