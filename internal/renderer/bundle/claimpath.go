package bundle

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	xpfieldpath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

// ClaimPath names a field of the composite, as in .spec.parameters.instances.
type ClaimPath string

// read is one mention of a field of the composite.
type read struct {
	path ClaimPath
	at   fieldpath.Path
	// inText is set for a placeholder, which only a scalar can fill.
	inText bool
}

func (p ClaimPath) check(b *Bundle, at fieldpath.Path) {
	b.reads = append(b.reads, read{path: p, at: at})
}

// placeholder matches {{ $xr.metadata.name }}, and nothing of Prometheus's or Helm's.
var placeholder = regexp.MustCompile(`\{\{\s*\$xr(\.[^\s{}|]+)\s*\}\}`)

// attempt matches the start of anything that is meant as a placeholder.
var attempt = regexp.MustCompile(`(?i)\{\{[^{}]*\$xr\b|\{\{-?\s*\.?xr\.`)

// rejectAttempts reports text that looks like a placeholder, and would be shipped as it is.
func (b *Bundle) rejectAttempts(at fieldpath.Path, text string) {
	if attempt.MatchString(text) {
		b.problems.add(BadPath, b.Place(at), "%s has a placeholder that is not understood, and would stay in the package as text", at).
			Remedy = "write only a path, as in {{ $xr.metadata.name }}, and only in a value outside plans; there are no pipes or functions"
	}
}

func (b *Bundle) notePlaceholders(at fieldpath.Path) {
	fieldpath.Walk(b.value(at), func(within fieldpath.Path, value any) bool {
		text, _ := value.(string)
		b.rejectAttempts(at.Join(within), placeholder.ReplaceAllString(text, ""))
		if len(within) > 0 {
			b.rejectAttempts(at.Join(within), within[len(within)-1].Key)
		}
		for _, m := range placeholder.FindAllStringSubmatch(text, -1) {
			b.reads = append(b.reads, read{path: ClaimPath(m[1]), at: at.Join(within), inText: true})
		}
		return true
	})
}

// parsePath reads a.b[0]["c.d"], as Crossplane reads a field path.
func parsePath(text string) (fieldpath.Path, error) {
	segments, err := xpfieldpath.Parse(text)
	switch {
	case err != nil:
		return nil, err
	case len(segments) == 0:
		return nil, errors.New("it names no field")
	case len(segments) > yamlfile.MaxDepth:
		return nil, fmt.Errorf("it is deeper than the limit of %d levels", yamlfile.MaxDepth)
	}
	path := make(fieldpath.Path, len(segments))
	for i, s := range segments {
		path[i] = fieldpath.Step{Key: s.Field, Index: int(s.Index), IsIndex: s.Type == xpfieldpath.SegmentIndex}
	}
	return path, nil
}

// metadata is what a function sees of a composite's metadata. A CRD does not describe it.
var metadata = func() extv1.JSONSchemaProps {
	text := extv1.JSONSchemaProps{Type: "string"}
	texts := extv1.JSONSchemaProps{Type: "object", AdditionalProperties: &extv1.JSONSchemaPropsOrBool{Schema: &text}}
	list := func(item extv1.JSONSchemaProps) extv1.JSONSchemaProps {
		return extv1.JSONSchemaProps{Type: "array", Items: &extv1.JSONSchemaPropsOrArray{Schema: &item}}
	}
	return extv1.JSONSchemaProps{Type: "object", Required: []string{"name", "namespace"}, Properties: map[string]extv1.JSONSchemaProps{
		"name": text, "namespace": text, "generateName": text, "uid": text, "resourceVersion": text,
		"creationTimestamp": text, "deletionTimestamp": text, "generation": {Type: "integer"},
		"labels": texts, "annotations": texts, "finalizers": list(text), "ownerReferences": list(anything),
	}}
}()

var anything = extv1.JSONSchemaProps{XPreserveUnknownFields: new(true)}

// lookUp finds a field in the schema of the composite.
func (c *Conversion) lookUp(p ClaimPath) (field Field, err error) {
	rest, ok := strings.CutPrefix(string(p), ".")
	if !ok {
		return field, fmt.Errorf("the path %s does not start with a dot; it leads from the XR's root, as in .spec.parameters.instances", p)
	}
	if field.Path, err = parsePath(rest); err != nil {
		return field, fmt.Errorf("the path %s is malformed: %w", p, err)
	}
	schema, always := *c.XRD.CRD.Spec.Versions[0].Schema.OpenAPIV3Schema, true
	for i, step := range field.Path {
		child, declared := schema.Properties[step.Key]
		always = always && declared && !child.Nullable && (child.Default != nil || slices.Contains(schema.Required, step.Key) || i == 0 && step.Key != "status")
		switch parent := field.Path[:i]; {
		case i == 0 && step.Key == "metadata":
			child = metadata
		case step.IsIndex && schema.Items != nil && schema.Items.Schema != nil:
			child = *schema.Items.Schema
		case !step.IsIndex && declared:
		case !step.IsIndex && schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil:
			child = *schema.AdditionalProperties.Schema
		case schema.XPreserveUnknownFields != nil, schema.AdditionalProperties != nil && schema.AdditionalProperties.Allows:
			child = anything
		case c.MayBeFragment(field.Path[:i+1]):
			field.Unknown, child = true, anything
		default:
			return field, fmt.Errorf("the XR has no %s: %s", p, c.explainMissing(schema, parent, step))
		}
		schema = child
	}
	field.Type, field.Always = schema.Type, always
	return field, nil
}

func (c *Conversion) explainMissing(schema extv1.JSONSchemaProps, parent fieldpath.Path, step fieldpath.Step) string {
	name := "." + parent.String()
	switch {
	case step.IsIndex:
		return name + " is not a list"
	case schema.Type == "array":
		return name + " is a list"
	case schema.Type != "object":
		return name + " has no fields"
	case len(parent) == 0:
		name = "its root"
	}
	hint := suggest.DidYouMean(step.Key, sortedKeys(schema.Properties))
	if c.declares(step.Key) && servicePath.HasPrefix(parent) {
		hint = "; did you mean ." + servicePath.Key(step.Key).String() + "?"
	}
	return fmt.Sprintf("%s has no field %q%s", name, step.Key, hint)
}

func (c *Conversion) declares(name string) bool { return c.Claim.SimpleSchema[name] != nil }

// MayBeFragment reports whether a path names a parameter that only the missing stdlib could declare.
func (c *Conversion) MayBeFragment(path fieldpath.Path) bool {
	if !c.Partial || len(path) <= len(parametersPath) || !path.HasPrefix(parametersPath) {
		return false
	}
	step := path[len(parametersPath)]
	if _, own := c.XRD.Spec.Properties["parameters"].Properties[step.Key]; own || step.IsIndex {
		return false
	}
	// A slip of the pen is far more likely than a fragment with such a name.
	return !c.declares(step.Key) && suggest.Closest(step.Key, frameworkNames) == ""
}

func (c *Conversion) checkReads() {
	for _, r := range c.reads {
		switch field, err := c.lookUp(r.path); {
		case err != nil:
			c.problems.add(BadPath, c.Place(r.at), "%v", err)
		case r.inText && (field.Type == "object" || field.Type == "array"):
			c.problems.add(BadPath, c.Place(r.at), "%s is an %s, which cannot be put into a string", r.path, field.Type).Remedy = "name one value inside it"
		}
	}
}
