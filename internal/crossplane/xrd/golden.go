package xrd

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Difference is one thing that a golden XRD says otherwise than the module.
type Difference struct {
	// Path is a field of the composite, such as spec.replicas, or else of the XRD, such as XRD spec.names.kind.
	Path    string
	Message string
	// Golden is the line of the golden, and Module that of the declaration.
	Golden, Module source.Place
	// Wording is set for a description, which changes nothing that the cluster does.
	Wording bool
}

var goldenSchema = fieldpath.New("spec", "versions").Index(0).Key("schema", "openAPIV3Schema")

// Compare returns the differences in meaning between a golden XRD and the definition. How a
// schema is spelt does not count; see Meaning. An error is a *source.Error.
func (d *Definition) Compare(golden yamlfile.Text) ([]Difference, error) {
	return d.CompareWith("the golden", golden)
}

// CompareWith is Compare, with another name for the golden in its messages.
func (d *Definition) CompareWith(name string, golden yamlfile.Text) ([]Difference, error) {
	doc, err := golden.Object()
	if err != nil {
		return nil, err
	}
	if doc == nil || fieldpath.Text(doc.Value, "kind") != d.XRD.Kind {
		return nil, source.Errorf(source.Line(golden.File, 1), "the golden is not a %s", d.XRD.Kind)
	}
	var theirs extv1.JSONSchemaProps
	raw, _ := goldenSchema.Get(doc.Value)
	data, err := json.Marshal(raw)
	if err == nil {
		err = json.Unmarshal(data, &theirs)
	}
	if err != nil {
		return nil, source.Errorf(doc.Place(goldenSchema), "the golden's schema is malformed: %v", err)
	}
	ours := convert[extv1.JSONSchemaProps](d.XRD.Spec.Versions[0].Schema.OpenAPIV3Schema)

	c := &comparison{d: d, doc: doc, other: name}
	for _, diff := range fieldpath.Diff(envelope(doc.Map()), envelope(d.manifest())) {
		c.found = append(c.found, Difference{
			Path: "XRD " + diff.Path.String(), Message: c.change("XRD "+diff.Path.String(), diff.Old, diff.New),
			Golden: doc.Place(diff.Path), Module: d.APIPlace(envelopeCause(diff.Path)),
		})
	}
	c.schemas(nil, goldenSchema, theirs, ours)
	return c.found, nil
}

// envelope returns a copy of an XRD without its schema, and without what a server adds.
func envelope(manifest renderer.Object) renderer.Object {
	xrd := convert[renderer.Object](manifest)
	object := func(path fieldpath.Path) map[string]any {
		value, _ := path.Get(xrd)
		fields, _ := value.(map[string]any)
		return fields
	}
	spec, names := object(fieldpath.New("spec")), object(fieldpath.New("spec", "names"))
	kind := fieldpath.Text(names, "kind")
	for key, usual := range map[string]string{"scope": "Namespaced", "defaultCompositionUpdatePolicy": "Automatic", "defaultCompositeDeletePolicy": "Background"} {
		if fieldpath.Text(spec, key) == usual {
			delete(spec, key)
		}
	}
	for key, usual := range map[string]string{"singular": strings.ToLower(kind), "listKind": kind + "List"} {
		if fieldpath.Text(names, key) == usual {
			delete(names, key)
		}
	}
	for _, key := range []string{"shortNames", "categories"} {
		if list, ok := names[key].([]any); ok {
			slices.SortFunc(list, byText)
		}
	}
	versions, _ := spec["versions"].([]any)
	for i := range versions {
		delete(object(goldenSchema[:2].Index(i)), "schema")
	}
	return renderer.Object{"apiVersion": xrd["apiVersion"], "metadata": map[string]any{"name": fieldpath.Text(xrd, "metadata", "name")}, "spec": spec}
}

// envelopeCause returns the key of #API behind a field of the XRD.
func envelopeCause(path fieldpath.Path) fieldpath.Path {
	switch {
	case path.HasPrefix(goldenSchema[:3].Key("additionalPrinterColumns")):
		return fieldpath.New("printerColumns").Join(path[4:])
	case path.HasPrefix(goldenSchema[:2]) && !path.HasPrefix(goldenSchema[:3]) && len(path) > 2:
		return fieldpath.New("earlierVersions")
	case path.HasPrefix(goldenSchema[:2]):
		return fieldpath.New("version")
	case path.HasPrefix(fieldpath.New("spec", "names")):
		return path[2:min(3, len(path))]
	}
	return path[1:]
}

type comparison struct {
	d   *Definition
	doc *yamlfile.Document
	// other is what messages call the golden.
	other string
	found []Difference
}

func (c *comparison) add(field, inGolden fieldpath.Path, message string, wording bool) {
	c.found = append(c.found, Difference{
		Path: FieldName(field), Message: message, Golden: c.doc.Place(inGolden), Module: c.d.Place(field), Wording: wording,
	})
}

func (c *comparison) schemas(field, inGolden fieldpath.Path, theirs, ours extv1.JSONSchemaProps) {
	name := FieldName(field)
	if theirs.Type != ours.Type {
		c.add(field, inGolden.Key("type"), c.change("the type of "+name, orNil(theirs.Type), orNil(ours.Type)), false)
		return
	}
	was, is := Meaning(theirs), Meaning(ours)
	for _, keyword := range keysOfBoth(was, is) {
		if jsontext.Compact(was[keyword]) != jsontext.Compact(is[keyword]) {
			c.add(field, inGolden.Key(keyword), c.change(keyword+" of "+name, was[keyword], is[keyword]), false)
		}
	}
	if !slices.Equal(strings.Fields(theirs.Description), strings.Fields(ours.Description)) {
		c.add(field, inGolden.Key("description"), "the description of "+name+" is not "+c.other+"'s", true)
	}

	for _, key := range keysOfBoth(theirs.Properties, ours.Properties) {
		child, at := field.Key(key), inGolden.Key("properties", key)
		childName := FieldName(child)
		old, inOld := theirs.Properties[key]
		updated, inNew := ours.Properties[key]
		switch {
		case !inOld:
			c.add(child, at, childName+" is in the module but not in "+c.other, false)
		case !inNew:
			c.add(child, at, childName+" is in "+c.other+" but not in the module", false)
		default:
			// What the top of status requires only ever stands in Crossplane's way.
			if required := Demands(ours, key); required != Demands(theirs, key) && name != "status" && len(field) > 0 {
				where := c.other + " but not in the module"
				if required {
					where = "the module but not in " + c.other
				}
				c.add(child, at, childName+" is required in "+where, false)
			}
			c.schemas(child, at, old, updated)
		}
	}
	if old, updated := ElementOf(&theirs), ElementOf(&ours); old != nil && updated != nil {
		keyword := "additionalProperties"
		if ours.Items != nil {
			keyword = "items"
		}
		c.schemas(field.Index(0), inGolden.Key(keyword), *old, *updated)
	}
}

// Demands reports whether a user has to set the field. A default is filled in before required is checked.
func Demands(s extv1.JSONSchemaProps, field string) bool {
	return slices.Contains(s.Required, field) && s.Properties[field].Default == nil
}

func keysOfBoth[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

func orNil(word string) any {
	if word == "" {
		return nil
	}
	return word
}

func (c *comparison) change(subject string, old, updated any) string {
	show := func(value any) string {
		if value == nil {
			return "unset"
		}
		if shown := []rune(jsontext.Compact(value)); len(shown) > 80 {
			return string(shown[:79]) + "…"
		}
		return jsontext.Compact(value)
	}
	return fmt.Sprintf("%s is %s in %s but %s in the module", subject, show(old), c.other, show(updated))
}
