package bundle

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/renderer"
)

var renderers = union[Renderer]{what: "renderer", tag: "type", variants: map[string]func() Renderer{
	"helm":            func() Renderer { return &Helm{} },
	"plain_manifests": func() Renderer { return &Manifests{} },
}}

var mappingsPath = rendererPath.Key("valueMapping")

// Renderer says what a service is made of.
type Renderer interface {
	// body names the field that value mappings write into.
	body() string
	// root returns the path, in that field, at which a mapping's target starts.
	root(m Mapping) (fieldpath.Path, error)
	mappings() []Mapping
}

// Mapping copies a field of the composite into a renderer's values.
type Mapping struct {
	ClaimPath ClaimPath `json:"claimPath" is:"required"`
	Target    string    `json:"target" is:"required"`
	Manifest  string    `json:"manifest"`
}

// Mapped is the part that all renderers share.
type Mapped struct {
	ValueMapping []Mapping `json:"valueMapping"`
}

func (m Mapped) mappings() []Mapping { return m.ValueMapping }

// Helm installs a chart.
type Helm struct {
	Mapped
	Repository string `json:"repository" is:"required"`
	Chart      string `json:"chart" is:"required"`
	Version    string `json:"version" is:"required"`
	Values     tree   `json:"values"`
}

func (Helm) body() string { return "values" }

func (Helm) root(Mapping) (fieldpath.Path, error) { return nil, nil }

func (h Helm) check(b *Bundle, _ fieldpath.Path) {
	for i, m := range h.ValueMapping {
		if m.Manifest != "" {
			b.problems.add(Unused, b.doc.KeyPlace(mappingsPath.Index(i).Key("manifest")), "manifest has no effect: a Helm renderer's mappings write into its values").Remedy = "remove it"
		}
	}
}

// Manifests applies objects as they are written.
type Manifests struct {
	Mapped
	Templates map[string]renderer.Object `json:"templates" is:"required"`
}

func (Manifests) body() string { return "templates" }

func (r Manifests) root(m Mapping) (fieldpath.Path, error) {
	names := sortedKeys(r.Templates)
	switch _, known := r.Templates[m.Manifest]; {
	case known:
		return fieldpath.New(m.Manifest), nil
	case m.Manifest == "" && len(names) == 1:
		return fieldpath.New(names[0]), nil
	case m.Manifest == "":
		return nil, fmt.Errorf("the mapping needs a manifest, one of %s", list(names))
	}
	return nil, fmt.Errorf("there is no template %q%s", m.Manifest, suggest.DidYouMean(m.Manifest, names))
}

func (r Manifests) check(b *Bundle, at fieldpath.Path) {
	for _, name := range sortedKeys(r.Templates) {
		if fieldpath.Text(r.Templates[name], "apiVersion") == "" || fieldpath.Text(r.Templates[name], "kind") == "" {
			b.problems.add(Invalid, b.Place(at.Key("templates", name)), "the template %q is not a Kubernetes object: it needs an apiVersion and a kind", name)
		}
	}
}

// mapValues returns the renderer's values or templates, with its mappings and placeholders in them.
func (c *Conversion) mapValues() tree {
	body, _ := c.dynamic(c.value(rendererPath.Key(c.Renderer.body()))).(tree)
	if body == nil {
		body = tree{}
	}
	for i, m := range c.Renderer.mappings() {
		at := mappingsPath.Index(i)
		root, err := c.Renderer.root(m)
		if err != nil {
			c.problems.add(Invalid, c.Place(at.Key("manifest")), "%v", err)
			continue
		}
		target, err := parsePath(strings.Trim(m.Target, "."))
		if err == nil {
			_, err = put(body, root.Join(target), func(static any) any {
				field := c.withFallbacks(c.field(m.ClaimPath), static)
				c.PlansMapped = c.PlansMapped || field.ByPlan != nil
				return field
			})
		}
		if err != nil {
			c.problems.add(Invalid, c.Place(at.Key("target")), "the target %q cannot be written: %v", m.Target, err)
		}
	}
	return body
}

// put replaces the value at a path, and makes the mappings on the way to it.
func put(into any, path fieldpath.Path, replace func(old any) any) (_ any, err error) {
	if len(path) == 0 {
		if holdsField(into) {
			return into, errors.New("an earlier mapping writes there too")
		}
		return replace(into), nil
	}
	step := path[0]
	switch parent := into.(type) {
	case nil:
		if !step.IsIndex {
			return put(tree{}, path, replace)
		}
	case tree:
		if !step.IsIndex {
			parent[step.Key], err = put(parent[step.Key], path[1:], replace)
			return parent, err
		}
	case []any:
		if !step.IsIndex {
			return into, fmt.Errorf("%q is looked for in a list; choose an item, as in [0]", step.Key)
		}
		if step.Index < len(parent) {
			parent[step.Index], err = put(parent[step.Index], path[1:], replace)
			return parent, err
		}
	case Field:
		return into, errors.New("an earlier mapping writes its parent")
	}
	if step.IsIndex {
		return into, fmt.Errorf("there is no list with an item [%d]", step.Index)
	}
	return into, fmt.Errorf("%q is looked for in a value that is not a mapping", step.Key)
}

func holdsField(value any) (found bool) {
	fieldpath.Walk(value, func(_ fieldpath.Path, value any) bool {
		_, isField := value.(Field)
		found = found || isField
		return !found
	})
	return found
}
