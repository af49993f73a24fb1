package contract

import (
	"io/fs"
	"reflect"
	"strings"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"github.com/google/go-cmp/cmp"
)

// shape is what a Go type and a CUE definition must agree on, for each field by its path.
type shape struct {
	Kind     cue.Kind
	Required bool
}

func TestDefinitionsMatchTheGoTypes(t *testing.T) {
	text, err := fs.ReadFile(Library(), "contract/declarations.cue")
	if err != nil {
		t.Fatal(err)
	}
	declarations := cuecontext.New().CompileBytes(text)
	for name, goType := range map[string]reflect.Type{
		"#API":      reflect.TypeFor[API](),
		"#Kinds":    reflect.TypeFor[map[string]Kind](),
		"#Requires": reflect.TypeFor[Requires](),
		"#Pipeline": reflect.TypeFor[Pipeline](),
	} {
		want, got := map[string]shape{}, map[string]shape{}
		goShapes(want, name, goType, true)
		cueShapes(got, name, declarations.LookupPath(cue.ParsePath(name)), true)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("-Go +CUE: %s", diff)
		}
	}
}

func goShapes(into map[string]shape, path string, t reflect.Type, required bool) {
	kind := cue.TopKind
	switch t.Kind() {
	case reflect.Pointer:
		goShapes(into, path, t.Elem(), required)
		return
	case reflect.String:
		kind = cue.StringKind
	case reflect.Bool:
		kind = cue.BoolKind
	case reflect.Int32, reflect.Int64:
		kind = cue.IntKind
	case reflect.Slice:
		kind = cue.ListKind
		goShapes(into, path+"[]", t.Elem(), true)
	case reflect.Map:
		kind = cue.StructKind
		goShapes(into, path+".*", t.Elem(), true)
	case reflect.Struct:
		kind = cue.StructKind
		for field := range t.Fields() {
			name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			goShapes(into, path+"."+name, field.Type, options != "omitempty")
		}
	}
	into[path] = shape{kind, required}
}

func cueShapes(into map[string]shape, path string, v cue.Value, required bool) {
	kind := v.IncompleteKind()
	// The engine puts a single string into a list.
	if kind == cue.StringKind|cue.ListKind {
		_, alternatives := v.Expr()
		cueShapes(into, path, alternatives[1], required)
		return
	}
	into[path] = shape{kind, required}
	switch kind {
	case cue.ListKind:
		cueShapes(into, path+"[]", v.LookupPath(cue.MakePath(cue.AnyIndex)), true)
	case cue.StructKind:
		// An open struct has this entry too, so a definition that is not closed differs.
		if entry := v.LookupPath(cue.MakePath(cue.AnyString)); entry.Exists() {
			cueShapes(into, path+".*", entry, true)
		}
		for fields, _ := v.Fields(cue.Optional(true)); fields.Next(); {
			optional := fields.Selector().ConstraintType() == cue.OptionalConstraint
			cueShapes(into, path+"."+fields.Selector().Unquoted(), fields.Value(), !optional)
		}
	}
}
