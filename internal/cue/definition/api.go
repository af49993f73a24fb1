package definition

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
)

// maxNameLength is Crossplane's own bound on a composite's name.
const maxNameLength = 63

// placeTree maps the text of a path to its place.
type placeTree map[string]source.Place

func (t placeTree) find(path fieldpath.Path) source.Place {
	for n := len(path); n >= 0; n-- {
		if at := t[path[:n].String()]; !at.IsZero() {
			return at
		}
	}
	return source.Place{}
}

type apiReader struct {
	own      func(string) bool
	places   placeTree
	problems []xrd.Problem
}

// key reads the value at a path of #API.
type key func(fieldpath.Path, cue.Value)

func readAPI(root cue.Value, own func(string) bool) (contract.API, placeTree, []xrd.Problem) {
	// Modules in use leave the scope out, and are Namespaced.
	api := contract.API{Scope: contract.ScopeNamespaced}
	r := &apiReader{own: own, places: placeTree{}}
	v := root.LookupPath(cue.MakePath(cue.Def("#API")))
	if !v.Exists() {
		r.note(nil, root.LookupPath(cue.MakePath(cue.Def("#Spec"))))
		r.places[""] = misspelt(root, "#API", own).Or(r.places.find(nil))
		r.report(xrd.BadAPI, nil, "the module declares no #API", "declare #API with group, version, kind, plural and scope")
		return api, r.places, r.problems
	}
	column := func(path fieldpath.Path, v cue.Value) {
		var c contract.PrinterColumn
		var priority int64
		r.structure(path, v, []string{"name", "type", "jsonPath"}, map[string]key{
			"name": r.text(&c.Name), "type": r.text(&c.Type), "jsonPath": r.text(&c.JSONPath),
			"description": r.text(&c.Description), "format": r.text(&c.Format), "priority": r.number(&priority, 0, math.MaxInt32),
		})
		c.Priority = int32(priority)
		api.PrinterColumns = append(api.PrinterColumns, c)
	}
	earlier := func(path fieldpath.Path, v cue.Value) {
		version := contract.EarlierVersion{Served: new(true)}
		r.structure(path, v, []string{"name"}, map[string]key{
			"name": r.text(&version.Name), "served": r.flag(version.Served),
			"deprecated": r.flag(&version.Deprecated), "deprecationWarning": r.text(&version.DeprecationWarning),
		})
		api.EarlierVersions = append(api.EarlierVersions, version)
	}
	r.note(nil, v)
	r.structure(nil, v, []string{"group", "version", "kind", "plural"}, map[string]key{
		"group": r.text(&api.Group), "version": r.text(&api.Version), "kind": r.text(&api.Kind),
		"plural": r.text(&api.Plural), "scope": r.text(&api.Scope),
		"shortNames": r.texts(&api.ShortNames), "categories": r.texts(&api.Categories),
		"printerColumns": r.list(column), "maxNameLength": r.number(&api.MaxNameLength, 1, maxNameLength),
		"earlierVersions": r.list(earlier), "defaultComposition": r.flag(&api.DefaultComposition),
		"defaultCompositionUpdatePolicy": r.text(&api.DefaultCompositionUpdatePolicy),
	})
	return api, r.places, r.problems
}

func (r *apiReader) report(kind xrd.Kind, path fieldpath.Path, message, remedy string) {
	r.problems = append(r.problems, xrd.Problem{Kind: kind, Place: r.places.find(path), Path: xrd.APIPath(path), Message: message, Remedy: remedy})
}

// respell reports the key at path as a misspelling of meant.
func (r *apiReader) respell(kind xrd.Kind, path fieldpath.Path, message, meant string) {
	r.report(kind, path, fmt.Sprintf("%s; did you mean %q?", message, meant), "write "+meant)
	p := &r.problems[len(r.problems)-1]
	p.Old, p.New = path[len(path)-1].Key, meant
}

// declaration returns the author's own syntax for v, one that sets a value if there are several.
func (r *apiReader) declaration(v cue.Value) (found ast.Node) {
	conjuncts := []cue.Value{v}
	if op, args := v.Expr(); op == cue.AndOp {
		conjuncts = append(conjuncts, args...)
	}
	for _, conjunct := range conjuncts {
		n := conjunct.Source()
		if at := locate.Node(n); at.IsZero() || !r.own(at.File) {
			continue
		}
		if _, isField := n.(*ast.Field); isField && conjunct.IsConcrete() {
			return n
		}
		if found == nil {
			found = n
		}
	}
	return found
}

// note records the place of a value, and returns the syntax there.
func (r *apiReader) note(path fieldpath.Path, v cue.Value) *ast.Field {
	n := r.declaration(v)
	field, _ := n.(*ast.Field)
	if field != nil {
		n = field.Label
		if _, isLiteral := field.Value.(*ast.BasicLit); isLiteral {
			n = field.Value
		}
	}
	r.places[path.String()] = locate.Node(n)
	return field
}

// is reports whether v is a concrete value of the kind, and records a problem if not.
func (r *apiReader) is(path fieldpath.Path, v cue.Value, kind cue.Kind, want string) bool {
	switch {
	case v.Kind() == kind:
		return true
	case v.IncompleteKind()&kind != 0 || v.IncompleteKind() == cue.BottomKind:
		r.report(xrd.BadAPI, path, xrd.APIPath(path)+" has no concrete value", "set it to "+want)
	default:
		r.report(xrd.BadAPI, path, fmt.Sprintf("%s must be %s, but its type is %s", xrd.APIPath(path), want, v.IncompleteKind()), "set it to "+want)
	}
	return false
}

func (r *apiReader) structure(path fieldpath.Path, v cue.Value, required []string, keys map[string]key) {
	v, _ = v.Default()
	fields, err := v.Fields(cue.Optional(true))
	if err != nil || v.IncompleteKind() == cue.ListKind {
		r.is(path, v, cue.StructKind, "a struct")
		return
	}
	unset := maps.Clone(keys)
	unknown := map[string]*ast.Field{}
	for fields.Next() {
		name := fields.Selector().Unquoted()
		if fields.Selector().ConstraintType() != 0 {
			continue
		}
		declared := r.note(path.Key(name), fields.Value())
		if read, ok := keys[name]; ok {
			value, _ := fields.Value().Default()
			read(path.Key(name), value)
			delete(unset, name)
		} else {
			unknown[name] = declared
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unknown)) {
		at := path.Key(name)
		if field := unknown[name]; field != nil {
			r.places[at.String()] = locate.Node(field.Label)
		}
		switch meant := suggest.Closest(name, slices.Collect(maps.Keys(unset))); {
		case meant == "":
			r.report(xrd.UnknownKey, at, xrd.APIPath(at)+" is not a known key, so the XRD leaves it out",
				fmt.Sprintf("remove it; the keys are %s", xrd.Quoted(slices.Sorted(maps.Keys(keys)))))
		case slices.Contains(required, meant):
			r.respell(xrd.BadAPI, at, fmt.Sprintf("%s has no %s, and %s is not a known key", xrd.APIPath(path), meant, name), meant)
			delete(unset, meant)
		default:
			r.respell(xrd.UnknownKey, at, xrd.APIPath(at)+" is not a known key, so the XRD leaves it out", meant)
		}
	}
	for _, name := range required {
		if _, missing := unset[name]; missing {
			r.report(xrd.BadAPI, path.Key(name), xrd.APIPath(path)+" has no "+name, "add "+name+" to it")
		}
	}
}

func (r *apiReader) text(into *string) key {
	return func(path fieldpath.Path, v cue.Value) {
		if r.is(path, v, cue.StringKind, "a string") {
			*into, _ = v.String()
		}
	}
}

func (r *apiReader) flag(into *bool) key {
	return func(path fieldpath.Path, v cue.Value) {
		if r.is(path, v, cue.BoolKind, "true or false") {
			*into, _ = v.Bool()
		}
	}
}

func (r *apiReader) texts(into *[]string) key {
	return r.list(func(path fieldpath.Path, v cue.Value) {
		var text string
		r.text(&text)(path, v)
		*into = append(*into, text)
	})
}

func (r *apiReader) number(into *int64, least, most int64) key {
	return func(path fieldpath.Path, v cue.Value) {
		want := fmt.Sprintf("a whole number from %d to %d", least, most)
		if !r.is(path, v, cue.IntKind, want) {
			return
		}
		if n, err := v.Int64(); err == nil && n >= least && n <= most {
			*into = n
		} else {
			r.report(xrd.BadAPI, path, fmt.Sprintf("%s is %v, but must be %s", xrd.APIPath(path), v, want), "set it to "+want)
		}
	}
}

func (r *apiReader) list(item key) key {
	return func(path fieldpath.Path, v cue.Value) {
		if !r.is(path, v, cue.ListKind, "a list") {
			return
		}
		items, _ := v.List()
		for i := 0; items.Next(); i++ {
			r.note(path.Index(i), items.Value())
			value, _ := items.Value().Default()
			item(path.Index(i), value)
		}
	}
}
