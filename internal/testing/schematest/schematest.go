// Package schematest makes schemas and specs on which to compare CUE with an API server.
package schematest

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/load"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Group is the API group of every module.
const Group = "schema.example.com"

// Module is a compiled module with a #Spec.
type Module struct {
	Source string
	Value  cue.Value
	Kind   string
}

// Compile returns a module of the kind whose #Spec holds fields. They start on line 1, and may
// use the standard packages and whatever definitions declares.
func Compile(kind, fields, definitions string) (Module, error) {
	m := Module{Kind: kind, Source: moduleSource(kind, fields, definitions)}
	m.Value = cuecontext.New().CompileString(m.Source, cue.Filename("api.cue"))
	return m, m.Value.Validate()
}

// CompileImporting is Compile for a module that imports a package called lib, which holds library.
func CompileImporting(kind, fields, definitions, library string) (Module, error) {
	own := `package m, import "example.org/lib", ` + moduleSource(kind, fields, definitions) + "_lib: lib.#Lib\n"
	imported := "package lib, " + standardImports(library) + library + "\n#Lib: 1\n"
	m := Module{Kind: kind, Source: own + "\n" + imported}
	dir, err := filepath.Abs("overlay") // it need not exist
	if err != nil {
		return m, err
	}
	overlay := map[string]load.Source{
		filepath.Join(dir, "cue.mod/module.cue"):                  load.FromString(`module: "example.com/m@v0", language: version: "v0.16.0"`),
		filepath.Join(dir, "api.cue"):                             load.FromString(own),
		filepath.Join(dir, "cue.mod/pkg/example.org/lib/lib.cue"): load.FromString(imported),
	}
	instance := load.Instances([]string{"."}, &load.Config{Dir: dir, Overlay: overlay, Env: []string{"CUE_REGISTRY=none", "CUE_CACHE_DIR=" + dir}})[0]
	if instance.Err != nil {
		return m, instance.Err
	}
	m.Value = cuecontext.New().BuildInstance(instance)
	return m, m.Value.Validate()
}

// Own reports whether a file is the module's, and not the imported package's.
func Own(file string) bool { return filepath.Base(file) != "lib.cue" }

func moduleSource(kind, fields, definitions string) string {
	const layout = "%s#Spec: {%s\n}\n%s\n#API: {group: %q, version: \"v1\", kind: %q, plural: %q}\nspec: #Spec\n"
	return fmt.Sprintf(layout, standardImports(fields+definitions), fields, definitions, Group, kind, strings.ToLower(kind)+"s")
}

// standardImports returns, on one line, the imports of the standard packages that text uses.
func standardImports(text string) (imports string) {
	for _, name := range []string{"list", "math", "net", "strings", "struct", "time"} {
		if strings.Contains(text, name+".") {
			imports += fmt.Sprintf("import %q, ", name)
		}
	}
	return imports
}

// Composite returns a composite with the spec, which is JSON.
func (m Module) Composite(spec string) map[string]any {
	return map[string]any{
		"apiVersion": Group + "/v1", "kind": m.Kind,
		"metadata": map[string]any{"name": "sample", "namespace": "default"},
		"spec":     decode([]byte(spec)),
	}
}

// Render returns the spec as the module sees it, with CUE's defaults, or why CUE refuses it.
func (m Module) Render(spec any) (any, error) {
	data, err := json.Marshal(spec) // writes 1.0 as 1, as the function does with protobuf's doubles
	if err != nil {
		return nil, err
	}
	path := cue.ParsePath("spec")
	v := m.Value.FillPath(path, m.Value.Context().CompileBytes(data)).LookupPath(path)
	if err := v.Validate(cue.Concrete(true)); err != nil {
		return nil, err
	}
	data, err = v.MarshalJSON()
	return decode(data), err
}

// Compare returns how CUE disagrees with an API server that, given spec, stored the spec stored
// or else gave refusal.
func (m Module) Compare(spec string, stored any, refusal error) error {
	want, err := m.Render(decode([]byte(spec)))
	switch {
	case err != nil && refusal != nil:
		return nil
	case refusal != nil:
		return fmt.Errorf("CUE allows %s, and the server rejects it: %w", spec, refusal)
	case err != nil && !strings.Contains(spec, "null"):
		return fmt.Errorf("the server accepts %s, and CUE rejects it: %w", spec, err)
	}
	// A server may take a null for an absent field, so what counts is what it stores.
	got, storedErr := m.Render(stored)
	if storedErr != nil {
		return fmt.Errorf("the server stores %s as %v, which CUE rejects: %w", spec, stored, storedErr)
	}
	if err == nil && len(fieldpath.Diff(want, got)) > 0 {
		return fmt.Errorf("CUE completes %s to %v, but what the server stores to %v", spec, want, got)
	}
	for _, d := range fieldpath.Diff(stored, got) {
		if !d.Added || d.New != nil { // a CRD cannot default to null
			return fmt.Errorf("the server stores %s as %v, but CUE completes it to %v", spec, stored, got)
		}
	}
	return nil
}

// CompareAdmitted is the half of Compare that holds for every schema: the server admits what CUE
// does, and stores something that renders the same.
func (m Module) CompareAdmitted(spec string, stored any, refusal error) error {
	want, err := m.Render(decode([]byte(spec)))
	if err != nil {
		return nil //nolint:nilerr // a spec that CUE rejects may be admitted or not
	}
	if refusal != nil {
		return fmt.Errorf("CUE allows %s, and the server rejects it: %w", spec, refusal)
	}
	got, err := m.Render(stored)
	if err != nil {
		return fmt.Errorf("the server stores %s as %v, which CUE rejects: %w", spec, stored, err)
	}
	if len(fieldpath.Diff(want, got)) > 0 {
		return fmt.Errorf("CUE completes %s to %v, but what the server stores to %v", spec, want, got)
	}
	return nil
}

func decode(data []byte) (value any) {
	if err := kjson.Unmarshal(data, &value); err != nil {
		panic(fmt.Sprintf("schematest: %s: %v", data, err))
	}
	return value
}
