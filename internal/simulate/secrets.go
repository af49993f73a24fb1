package simulate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/renderer"
)

// What a module's secrets are is learnt from two sides. The source tells which literals and which
// fields of the spec go to a secret place, even where no render gets that far. The renders tell what
// did arrive there, whatever the route and the renderer.

// secrecy is what a module keeps for that.
type secrecy struct {
	flow func() secrets.Flow
	// written holds the strings and numbers of the specs that people wrote.
	written sync.Map
}

func (m *Module) initSecrets() {
	m.secrecy.flow = sync.OnceValue(m.readFlow)
	m.Secrets.Follow(m.secrecy.flow)
}

func (m *Module) readFlow() secrets.Flow {
	if m.Renderer != nil {
		if flow := m.Renderer.Reading().Secrets(); flow != nil {
			return flow
		}
	}
	texts := map[string]string{}
	for _, file := range m.Files() {
		if data, err := source.ReadText(file); err == nil {
			texts[file] = string(data)
		}
	}
	return secrets.ReadText(texts)
}

// SpecFeedsSecret reports whether any part of the spec goes to a secret place.
func (m *Module) SpecFeedsSecret() bool {
	return m.secrecy.flow().Input([]string{"spec"}) == secrets.ToSecret
}

// HideSpec keeps the secrets in a spec that someone wrote out of all that is printed.
func (m *Module) HideSpec(spec renderer.Object) {
	fieldpath.Walk(spec, func(_ fieldpath.Path, value any) bool {
		if isScalar(value) {
			m.secrecy.written.Store(fmt.Sprint(value), true)
		}
		return true
	})
	m.Secrets.IncludeLazily(func() *secrets.Set {
		known := &secrets.Set{}
		offered := map[string]bool{}
		var schema *extv1.JSONSchemaProps
		if m.XRD != nil {
			schema = m.XRD.Spec
		}
		spelt, _ := asDeclared(schema, spec, offered).(renderer.Object)
		for _, form := range []renderer.Object{spec, spelt} {
			known.CollectInput("spec", form, m.secrecy.flow(), func(text string) bool { return offered[text] })
		}
		return known
	})
}

func isScalar(value any) bool {
	switch value.(type) {
	case string, int64, float64:
		return true
	}
	return false
}

// asDeclared returns a value with its misspelt fields under their right names, since what stands
// there is as secret. It notes the values of fields that have an enum, which are choices and no secrets.
func asDeclared(schema *extv1.JSONSchemaProps, value any, offered map[string]bool) any {
	if schema == nil {
		return value
	}
	if len(schema.Enum) > 0 && isScalar(value) {
		offered[fmt.Sprint(value)] = true
	}
	fields, isObject := value.(renderer.Object)
	if !isObject || len(schema.Properties) == 0 {
		return value
	}
	declared := renderer.Object{}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		name := key
		if _, known := schema.Properties[key]; !known {
			name = suggest.Closest(key, slices.Sorted(maps.Keys(schema.Properties)))
		}
		if property, known := schema.Properties[name]; known && (name != key || declared[name] == nil) {
			declared[name] = asDeclared(&property, fields[key], offered)
		}
	}
	return declared
}

// collectSecrets learns from one render.
func (m *Module) collectSecrets(origin Origin, in renderer.Input, cluster []renderer.Object, result *renderer.Result) {
	var objects []renderer.Object
	if result != nil {
		for _, resources := range []map[string]renderer.Resource{result.Resources, result.Held} {
			for _, resource := range resources {
				objects = append(objects, resource.Object)
			}
		}
		objects = append(objects, result.Status, result.Context)
	}
	if origin.Generated {
		invented := sync.OnceValue(func() []string { return m.invented(in) })
		for _, object := range objects {
			m.Secrets.CollectGenerated(object, invented)
		}
		return
	}
	m.HideSpec(in.Spec)
	m.Secrets.AddName(in.Name)
	m.Secrets.AddName(in.Namespace)
	m.Secrets.AddDetails(in.Connections)
	objects = slices.AppendSeq(slices.Concat(objects, cluster), maps.Values(in.Observed))
	for _, delivered := range in.Required {
		objects = append(objects, delivered...)
	}
	for _, object := range objects {
		m.Secrets.Collect(object)
	}
	if len(in.Environment)+len(in.Context) > 0 {
		m.Secrets.IncludeLazily(func() *secrets.Set {
			known := &secrets.Set{}
			known.CollectInput("environment", in.Environment, m.secrecy.flow(), nil)
			known.CollectInput("context", in.Context, m.secrecy.flow(), nil)
			return known
		})
	}
}

// invented returns the name, strings and numbers of a generated input that no one wrote, longest first.
func (m *Module) invented(in renderer.Input) []string {
	texts := []string{in.Name, in.Namespace}
	fieldpath.Walk(in.Spec, func(_ fieldpath.Path, value any) bool {
		if !isScalar(value) {
			return true
		}
		text := fmt.Sprint(value)
		if _, written := m.secrecy.written.Load(text); !written {
			texts = append(texts, text)
		}
		return true
	})
	// A fixture's details are known from its own render.
	for _, details := range in.Connections {
		for _, value := range details {
			texts = append(texts, string(value))
		}
	}
	slices.SortFunc(texts, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return texts
}

// hideDefaults is HideSpec for the defaults of the module's schema.
func (m *Module) hideDefaults() {
	if m.XRD != nil {
		spec, _ := defaultsOf(*m.XRD.Spec).(renderer.Object)
		m.HideSpec(spec)
	}
}

// defaultsOf returns the defaults of a schema, in the shape of a value.
func defaultsOf(schema extv1.JSONSchemaProps) (value any) {
	if schema.Default != nil {
		_ = json.Unmarshal(schema.Default.Raw, &value) // the XRD was read as JSON
	}
	if value == nil && schema.Items != nil && schema.Items.Schema != nil {
		return []any{defaultsOf(*schema.Items.Schema)}
	}
	if len(schema.Properties) == 0 {
		return value
	}
	fields := renderer.Object{}
	for key, property := range schema.Properties {
		fields[key] = defaultsOf(property)
	}
	given, _ := value.(renderer.Object)
	maps.Copy(fields, given)
	return fields
}
