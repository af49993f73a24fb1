package bundle

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gobuffalo/flect"
	"github.com/kubernetes-sigs/kro/pkg/simpleschema"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/data/source"
)

const (
	// Group is the API group of every bundle's composites.
	Group           = "appslap.io"
	maintainerLabel = Group + "/maintainer"
)

var (
	parametersPath = fieldpath.New("spec", "parameters")
	servicePath    = parametersPath.Key("service")
	planPath       = parametersPath.Key("plan")

	frameworkNames = []string{"plan", "instances", "maintenance", "service"}
)

// API returns the names that follow from the claim.
func (b *Bundle) API() contract.API {
	kind := "X" + b.Claim.Kind
	return contract.API{
		Group: Group, Version: "v1alpha1", Scope: contract.ScopeNamespaced,
		Kind: kind, Plural: flect.Pluralize(strings.ToLower(kind)), ShortNames: b.Claim.ShortNames,
	}
}

func (b *Bundle) labels() map[string]string {
	return map[string]string{Group + "/managed-by": "servicebundle", Group + "/servicebundle": b.Meta.Name, maintainerLabel: b.Meta.Author}
}

// define makes the XRD, unless the claim has an error.
func (c *Conversion) define() {
	service := c.expand()
	if service == nil || c.Claim.Kind == "" {
		return
	}
	service.Description = "The settings of this service."
	plan := extv1.JSONSchemaProps{Type: "string", Description: "The size of the service.", Default: raw(planNames[0])}
	for _, name := range planNames {
		plan.Enum = append(plan.Enum, *raw(name))
	}
	parameters := map[string]extv1.JSONSchemaProps{
		"plan":      plan,
		"instances": {Type: "integer", Description: "How many instances of the service run.", Default: raw(1), Minimum: new(1.0)},
		"maintenance": holder("When maintenance may take place.", map[string]extv1.JSONSchemaProps{
			"schedule": {Type: "string", Description: "The start of the maintenance window, as a cron expression.", Default: raw("0 3 * * 0")},
		}),
		"service": *service,
	}
	c.addFragments(parameters)

	spec := extv1.JSONSchemaProps{Type: "object", Properties: map[string]extv1.JSONSchemaProps{"parameters": holder("What a user chooses.", parameters)}}
	// Or else leaving out the mapping around a required field would get round it.
	if slices.ContainsFunc(service.Required, func(name string) bool { return service.Properties[name].Default == nil }) {
		demanding := spec.Properties["parameters"]
		demanding.Default, demanding.Required = nil, []string{"service"}
		spec.Properties["parameters"], spec.Required = demanding, []string{"parameters"}
	}
	status := extv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true), Properties: map[string]extv1.JSONSchemaProps{
		"ready": {Type: "boolean", Description: "Whether the service can be used."},
	}}
	api := c.API()
	c.XRD = xrd.New(api, &spec, &status, xrd.Places{API: c.apiPlace, Field: c.fieldPlace})
	c.XRD.XRD.Labels = c.labels()
	c.log.Debug("derived names", "claim", c.Claim.Kind, "kind", api.Kind, "plural", api.Plural, "xrd", c.XRD.XRD.Name)
}

// holder returns an object that is there even if a composite leaves it out, so that the defaults in it apply.
func holder(description string, fields map[string]extv1.JSONSchemaProps) extv1.JSONSchemaProps {
	return extv1.JSONSchemaProps{Type: "object", Description: description, Properties: fields, Default: raw(struct{}{})}
}

func raw(value any) *extv1.JSON { return &extv1.JSON{Raw: []byte(jsontext.Compact(value))} }

// expand returns the schema of the service's parameters, or nil. kro's errors have no place and
// stop at a random field, so each field first goes through it alone.
func (c *Conversion) expand() *extv1.JSONSchemaProps {
	// A folded scalar ends with a line break, which kro takes for the start of another marker.
	fields, _ := fieldpath.MapLeaves(c.Claim.SimpleSchema, func(leaf any) any {
		if text, ok := leaf.(string); ok {
			return strings.TrimSpace(text)
		}
		return leaf
	}).(tree)
	before := len(c.problems)
	fieldpath.Walk(fields, func(at fieldpath.Path, value any) bool {
		if _, nested := value.(tree); nested {
			return true
		}
		if expanded, err := expandField(value); err != nil {
			c.problems.add(Invalid, c.Place(schemaPath.Join(at)), "%s is not valid SimpleSchema: %v", servicePath.Join(at), err).
				Remedy = `write TYPE | marker=value marker="other value", where TYPE is string, integer, float, boolean, object, []TYPE or map[string]TYPE`
		} else {
			c.log.Debug("expanded field", "field", servicePath.Join(at).String(), "schema", expanded)
		}
		return false
	})
	if len(c.problems) > before {
		return nil
	}
	schema, err := simpleschema.ToOpenAPISpec(fields, nil)
	if err != nil {
		c.problems.add(Invalid, c.Place(schemaPath), "the schema is not valid: %v", err)
		return nil
	}
	sortRequired(schema)
	return schema
}

// expandField returns one field's OpenAPI schema as JSON.
func expandField(value any) (string, error) {
	if _, ok := value.(string); !ok {
		return "", errors.New("a field is a line of text, or a mapping of fields")
	}
	schema, err := simpleschema.ToOpenAPISpec(tree{"": value}, nil)
	if err != nil {
		return "", errors.New(strings.TrimPrefix(err.Error(), "field : "))
	}
	// kro passes defaults and bounds on unread.
	expanded, err := json.Marshal(schema.Properties[""])
	if err != nil {
		return "", errors.New(`its default or a bound is not JSON; write true, 1.5, ["a"] or {"a": 1}, and \\\" for a quote in a string`)
	}
	return string(expanded), nil
}

// sortRequired undoes the order of the map that kro walks.
func sortRequired(schema *extv1.JSONSchemaProps) {
	slices.Sort(schema.Required)
	schema.Required = slices.Compact(schema.Required)
	for name, field := range schema.Properties {
		sortRequired(&field)
		schema.Properties[name] = field
	}
}

func (c *Conversion) addFragments(parameters map[string]extv1.JSONSchemaProps) {
	if c.Stdlib == nil {
		return
	}
	for _, fragment := range c.Stdlib.Fragments {
		if slices.Contains(frameworkNames, fragment.Name) {
			c.blameStdlib(BadStdlib, &source.Error{Place: fragment.Declared, Message: "the fragment " + fragment.Name + " clashes with the framework's own " + parametersPath.Key(fragment.Name).String()})
			continue
		}
		parameters[fragment.Name] = fragment.Schema
		c.log.Debug("added fragment", "field", parametersPath.Key(fragment.Name).String())
	}
}

// WithoutFragments returns an XRD with only those parameters that no stdlib adds.
func WithoutFragments(d *xrd.Definition) *xrd.Definition {
	spec := d.Spec.DeepCopy()
	maps.DeleteFunc(spec.Properties["parameters"].Properties, func(name string, _ extv1.JSONSchemaProps) bool {
		return !slices.Contains(frameworkNames, name)
	})
	return xrd.New(d.API, spec, d.Status, xrd.Places{API: d.APIPlace, Field: d.Place, Rule: d.RulePlace})
}

func (c *Conversion) apiPlace(path fieldpath.Path) source.Place {
	if path.HasPrefix(fieldpath.New("shortNames")) {
		return c.Place(claimPath.Join(path))
	}
	return c.Place(claimPath.Key("kind"))
}

// fieldPlace puts a field on its line of the SimpleSchema or of a fragment. It returns no place for the framework's.
func (c *Conversion) fieldPlace(path fieldpath.Path) source.Place {
	switch {
	case path.HasPrefix(servicePath), len(path) > 0 && servicePath.HasPrefix(path):
		return c.doc.KeyPlace(schemaPath.Join(path[min(len(path), len(servicePath)):]))
	case !path.HasPrefix(parametersPath) || slices.Contains(frameworkNames, path[len(parametersPath)].Key):
		return source.Place{}
	case c.Stdlib == nil || c.Stdlib.Remote:
		return c.Place(stdlibPath)
	}
	for _, fragment := range c.Stdlib.Fragments {
		if fragment.Name != path[len(parametersPath)].Key {
			continue
		}
		var within fieldpath.Path
		for _, step := range path[len(parametersPath)+1:] {
			within = within.Key("properties", step.Key)
			if step.IsIndex {
				within = within[:len(within)-2].Key("items")
			}
		}
		return fragment.Doc.KeyPlace(within)
	}
	return c.Place(stdlibPath)
}

// XRDProblems returns what Crossplane or the API server would refuse of the XRD.
func (c *Conversion) XRDProblems() (problems []xrd.Problem) {
	if c.XRD == nil {
		return nil
	}
	for _, p := range c.XRD.Validate() {
		// The plural comes from the kind, so a fault in both is one.
		p = reword(p)
		if !slices.ContainsFunc(problems, func(told xrd.Problem) bool { return told.Path == p.Path && told.Place == p.Place }) {
			problems = append(problems, p)
		}
	}
	return problems
}

// reword speaks of what a bundle's author writes, where a problem speaks of CUE.
func reword(p xrd.Problem) xrd.Problem {
	switch {
	case p.Key.HasPrefix(fieldpath.New("shortNames")):
		p.Path = claimPath.Join(p.Key).String()
		p.Message = p.Path + " " + p.Fault
	case p.Key != nil:
		p.Path = "claim.kind"
		p.Message = fmt.Sprintf("the derived %s %s", p.Key, p.Fault)
		p.Remedy = `give claim.kind a name of at most 58 letters and digits, such as "PostgreSQL"`
		p.Old, p.New = "", ""
	case p.RuleFault == xrd.TooCostly:
		p.Remedy = "limit the field with maxItems or maxLength, or simplify the rule"
	case p.RuleFault == xrd.NoOldValue:
		p.Remedy = "put the rule on the whole list"
	}
	return p
}
