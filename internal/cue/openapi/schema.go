// Package openapi translates a CUE value into a structural OpenAPI schema that admits and
// defaults what CUE does. Where it cannot, the schema admits more and an Issue says so.
//
// It walks expressions rather than evaluated values, because evaluation freezes references
// between fields at their defaults and forgets the validators of lists and structs.
package openapi

import (
	"cuelang.org/go/cue"
	"cuelang.org/go/cue/build"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

type props = extv1.JSONSchemaProps

// Result is a translation. Schema must not be published if an issue is Inexpressible.
type Result struct {
	Schema *extv1.JSONSchemaProps
	Places *Places
	Issues []Issue
}

// Kind tells issues apart.
type Kind int

const (
	// Inexpressible: no structural schema describes the value.
	Inexpressible Kind = iota
	// Drift: the schema lacks a constraint or a default, so the API server and CUE disagree.
	Drift
	// BadAttribute: a @cuegate attribute is malformed or misplaced, and was left out.
	BadAttribute
	// Undefined: a type refers to nothing, so CUE admits no value where the schema admits any.
	Undefined
)

// Issue is something that did not carry over.
type Issue struct {
	Kind  Kind
	Place source.Place
	// Path is like spec.ports[*].name.
	Path    string
	Message string
	Remedy  string

	// reads is the field that a rule across fields depends on.
	reads string
}

// Places mirrors a schema with where each part of it is declared.
type Places struct {
	At     source.Place
	Fields map[string]*Places
	// Element describes the items of a list or the values of a map.
	Element *Places
	// Rules holds the origin of each CEL rule, by its text.
	Rules map[string]Rule

	// given is set for a field that CUE gives a value when the input has none.
	given bool
}

func (p *Places) isGiven() bool { return p != nil && p.given }

func (p *Places) field(name string) *Places {
	if p == nil {
		return nil
	}
	return p.Fields[name]
}

// Rule is the origin of a CEL rule.
type Rule struct {
	At source.Place
	// Carries is set for a rule that stands for a CUE constraint, and names that.
	Carries string
	// SizeLimit goes with Carries. On a list or a map that is any larger, the rule exceeds the
	// API server's run-time cost limit whatever the content.
	SizeLimit int64
}

// Find returns the nearest declaration at or around path, and whether it is that of path itself.
func (p *Places) Find(path fieldpath.Path) (nearest *Places, exact bool) {
	for _, step := range path {
		next := p.Element
		if field, ok := p.Fields[step.Key]; ok && !step.IsIndex {
			next = field
		}
		if next == nil {
			return p, false
		}
		p = next
	}
	return p, true
}

// Module says where a value comes from.
type Module struct {
	// Own reports whether a file is the author's. Places point into no other.
	Own func(file string) bool
	// Instance is the module's package. It may be nil if that imports only standard packages.
	Instance *build.Instance
}

// Spec translates a #Spec.
func Spec(v cue.Value, module Module) Result {
	t := newTranslator(v.Context(), module)
	s, root := t.root(v, "spec")
	if s.AdditionalProperties != nil {
		t.drift(root, root.at, "Crossplane keeps no pattern constraint at the top of spec, so the API server accepts any key and value there",
			"move the map into a field of #Spec")
		s.AdditionalProperties, s.XPreserveUnknownFields = nil, new(true)
		s.XValidations = authorsRules(s, root.places)
	}
	keepInOneOf(&s)
	return Result{Schema: &s, Places: root.places, Issues: t.issues}
}

// Status translates a #Status. Its top level demands nothing, because Crossplane must be able
// to write conditions alone. Constraints that do not carry over are no issue here: only the
// module writes the status, and CUE has checked it by then.
func Status(v cue.Value, module Module) Result {
	t := newTranslator(v.Context(), module)
	t.output = true
	s, root := t.root(v, "status")
	if s.AdditionalProperties != nil || s.XPreserveUnknownFields != nil {
		t.report(Drift, root, root.at, "Crossplane keeps only named fields at the top of status, so writing any other fails",
			"declare each field of #Status, or move the open part into a field")
	}
	s = props{Type: typeObject, Description: s.Description, Properties: s.Properties, XValidations: authorsRules(s, root.places)}
	return Result{Schema: &s, Places: root.places, Issues: t.issues}
}

func (t *translator) root(v cue.Value, name string) (props, site) {
	root := site{path: name, places: &Places{}}
	n := t.value(root, v)
	root.at = root.places.At
	if n.schema.Type != typeObject && !t.failed {
		if !isAny(n.schema) {
			t.report(Inexpressible, root, root.at, name+" must be a struct", "declare its fields between braces")
		}
		n.schema.Type = typeObject
	}
	if n.immutable {
		t.report(BadAttribute, root, root.at, "all of "+name+" cannot be immutable, because Crossplane writes to it", "mark its fields instead")
	}
	n.schema.Nullable = false
	return n.schema, root
}

func authorsRules(s props, places *Places) (rules extv1.ValidationRules) {
	for _, rule := range s.XValidations {
		if places.Rules[rule.Rule].Carries == "" {
			rules = append(rules, rule)
		}
	}
	return rules
}

// keepInOneOf moves the constraints on spec as a whole into oneOf, the only such keyword that
// Crossplane copies to the CRD. Counts of fields must allow for spec.crossplane.
func keepInOneOf(s *props) {
	rest := props{AllOf: s.AllOf, AnyOf: s.AnyOf, Not: s.Not}
	if s.MinProperties != nil || s.MaxProperties != nil {
		present := props{Required: []string{"crossplane"}}
		without := props{Not: &present, MinProperties: s.MinProperties, MaxProperties: s.MaxProperties}
		with := props{Required: present.Required, MinProperties: oneMore(s.MinProperties), MaxProperties: oneMore(s.MaxProperties)}
		narrow(&rest, anyOf(without, with))
	}
	if isEmpty(rest) {
		return
	}
	rest.OneOf = s.OneOf
	s.OneOf = []props{rest}
	s.AllOf = nil
	s.AnyOf = nil
	s.Not = nil
	s.MinProperties = nil
	s.MaxProperties = nil
}

func oneMore(n *int64) *int64 {
	if n == nil {
		return nil
	}
	return new(*n + 1)
}
