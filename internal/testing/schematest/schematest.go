// Package schematest makes schemas and specs on which to compare CUE with an API server.
package schematest

import (
	"encoding/json"
	"fmt"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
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
	var imports string
	for _, name := range []string{"list", "math", "net", "strings", "struct", "time"} {
		if strings.Contains(fields+definitions, name+".") {
			imports += fmt.Sprintf("import %q, ", name)
		}
	}
	m := Module{Kind: kind, Source: fmt.Sprintf("%s#Spec: {%s\n}\n%s\n#API: {group: %q, version: \"v1\", kind: %q, plural: %q}\nspec: #Spec\n",
		imports, fields, definitions, Group, kind, strings.ToLower(kind)+"s")}
	m.Value = cuecontext.New().CompileString(m.Source, cue.Filename("api.cue"))
	return m, m.Value.Validate()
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
		return fmt.Errorf("CUE admits %s, and the server refuses it: %w", spec, refusal)
	case err != nil && !strings.Contains(spec, "null"):
		return fmt.Errorf("the server admits %s, and CUE refuses it: %w", spec, err)
	}
	// A server may take a null for an absent field, so what counts is what it stores.
	got, storedErr := m.Render(stored)
	if storedErr != nil {
		return fmt.Errorf("the server stores %s as %v, which CUE refuses: %w", spec, stored, storedErr)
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

func decode(data []byte) (value any) {
	if err := kjson.Unmarshal(data, &value); err != nil {
		panic(fmt.Sprintf("schematest: %s: %v", data, err))
	}
	return value
}
