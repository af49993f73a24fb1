// Package apifile writes an XRD as a module's api.cue.
//
// It is the reverse of package openapi, and does not trust itself: the result is translated back,
// and each way in which that XRD is not the first one is reported.
package apifile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/cue/definition"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/scaffold/cuetext"
)

// Name is the file's name in a module.
const Name = "api.cue"

type props = extv1.JSONSchemaProps

// File is an API in CUE.
type File struct {
	Text []byte
	// XRD is what Text means.
	XRD *xrd.Definition
	// Lost says, an item a line, how that differs from the original.
	Lost []string
}

// Write returns #API, #Spec and #Status for a definition. origin names it in messages, as in "the XRD".
func Write(d *xrd.Definition, origin string) (*File, error) {
	f := &File{}
	spec := f.ownSpec(d)
	status := ownStatus(d)

	w := &writer{xrd: d}
	declarations := []string{"#API: " + envelope(d.API), w.definition("#Spec", fieldpath.New("spec"), *spec)}
	if status != nil {
		declarations = append(declarations, w.definition("#Status", fieldpath.New("status"), *status))
	}
	var err error
	f.Text, err = cuetext.File(strings.Join(append(declarations, w.definitions...), "\n\n") + "\n")
	if err != nil {
		return nil, err
	}
	f.listDefaults(fieldpath.New("spec"), *spec)
	if status != nil {
		status = new(asTranslated(*status))
	}
	return f, f.compare(xrd.New(d.API, new(asTranslated(*spec)), status, xrd.Places{}), origin)
}

func (f *File) lose(format string, args ...any) {
	f.Lost = append(f.Lost, fmt.Sprintf(format, args...))
}

// ownSpec returns the spec's schema without the keys that a module is never given.
func (f *File) ownSpec(d *xrd.Definition) *props {
	spec := d.Spec.DeepCopy()
	for _, name := range slices.Sorted(maps.Keys(spec.Properties)) {
		if renderer.Reserved(name) {
			delete(spec.Properties, name)
			f.lose("spec.%s, since a module cannot declare one of Crossplane's own keys", name)
		}
	}
	spec.Required = slices.DeleteFunc(spec.Required, renderer.Reserved)
	return spec
}

// ownStatus returns the part of the status's schema that a module has, or nil.
func ownStatus(d *xrd.Definition) *props {
	if d.Status == nil {
		return nil
	}
	fields := maps.Clone(d.Status.Properties)
	delete(fields, "conditions")
	return &props{Type: "object", Description: d.Status.Description, Properties: fields, XValidations: d.Status.XValidations}
}

func envelope(api contract.API) string {
	lines := []string{
		"group: " + cuetext.Quote(api.Group), "version: " + cuetext.Quote(api.Version), "kind: " + cuetext.Quote(api.Kind),
		"plural: " + cuetext.Quote(api.Plural), "scope: " + cuetext.Quote(api.Scope),
	}
	if len(api.ShortNames) > 0 {
		lines = append(lines, "shortNames: "+jsontext.Compact(api.ShortNames))
	}
	if len(api.Categories) > 0 {
		lines = append(lines, "categories: "+jsontext.Compact(api.Categories))
	}
	if api.MaxNameLength > 0 {
		lines = append(lines, fmt.Sprint("maxNameLength: ", api.MaxNameLength))
	}
	if api.DefaultComposition {
		lines = append(lines, "defaultComposition: true")
	}
	if api.DefaultCompositionUpdatePolicy != "" {
		lines = append(lines, "defaultCompositionUpdatePolicy: "+cuetext.Quote(api.DefaultCompositionUpdatePolicy))
	}
	if len(api.PrinterColumns) > 0 {
		var columns string
		for _, c := range api.PrinterColumns {
			columns += column(c) + ",\n"
		}
		lines = append(lines, "printerColumns: [\n"+columns+"]")
	}
	return cuetext.Block(lines)
}

func column(c contract.PrinterColumn) string {
	fields := []string{"name: " + cuetext.Quote(c.Name), "type: " + cuetext.Quote(c.Type), "jsonPath: " + cuetext.Quote(c.JSONPath)}
	if c.Description != "" {
		fields = append(fields, "description: "+cuetext.Quote(c.Description))
	}
	if c.Format != "" {
		fields = append(fields, "format: "+cuetext.Quote(c.Format))
	}
	if c.Priority != 0 {
		fields = append(fields, fmt.Sprint("priority: ", c.Priority))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// listDefaults names the one way in which a render differs though the XRDs do not.
func (f *File) listDefaults(at fieldpath.Path, s props) {
	if fields, _ := xrd.Meaning(s)["default"].(map[string]any); len(fields) > 0 {
		f.lose("leaving out entries of the default of %s: CUE fills in the rest of that default, even for {}", xrd.FieldName(at))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		f.listDefaults(at.Key(name), s.Properties[name])
	}
	if element := xrd.ElementOf(&s); element != nil {
		f.listDefaults(at.Index(0), *element)
	}
}

// compare translates the CUE back, and lists each way in which its XRD is not the wanted one.
func (f *File) compare(wanted *xrd.Definition, origin string) error {
	value := cuecontext.New().CompileBytes(f.Text, cue.Filename(Name))
	if err := value.Err(); err != nil {
		return fmt.Errorf("%s's schema has no form in CUE: %w", origin, err)
	}
	derived, problems := definition.FromModule(value, func(string) bool { return true })
	if derived == nil {
		return fmt.Errorf("%s's schema has no form in CUE: %s", origin, problems[slices.IndexFunc(problems, xrd.Problem.IsError)].Message)
	}
	f.XRD = derived
	golden, err := wanted.YAML()
	if err != nil {
		return err
	}
	differences, err := derived.CompareWith(origin, yamlfile.Text{Data: golden})
	for _, d := range differences {
		if !d.Wording {
			f.lose("the API differs: %s", d.Message)
		}
	}
	return err
}

// asTranslated respells a schema as the translation of CUE does, where that changes no meaning.
func asTranslated(s props) props {
	s.Example = nil
	s.ExternalDocs = nil
	if len(s.Enum) > 0 {
		s.Minimum, s.Maximum, s.MinLength, s.MaxLength, s.Pattern = nil, nil, nil, nil, ""
		s.ExclusiveMinimum, s.ExclusiveMaximum, s.MultipleOf = false, false, nil
	}
	s = withoutTypeChoice(s)
	s.Properties = maps.Clone(s.Properties)
	for name, field := range s.Properties {
		s.Properties[name] = asTranslated(field)
	}
	switch element := xrd.ElementOf(&s); {
	case element == nil:
	case s.Items != nil:
		s.Items = &extv1.JSONSchemaPropsOrArray{Schema: new(asTranslated(*element))}
	case isAny(*element):
		s.AdditionalProperties = nil
		s.XPreserveUnknownFields = new(true)
	default:
		s.AdditionalProperties = &extv1.JSONSchemaPropsOrBool{Allows: true, Schema: new(asTranslated(*element))}
	}
	return s
}
