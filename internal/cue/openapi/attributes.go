package openapi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
)

const attributeName = "cuegate"

// arguments tells, for each argument of @cuegate, whether it takes a value.
var arguments = map[string]bool{
	"rule": true, "message": true, "messageExpression": true, "fieldPath": true, "reason": true, "optionalOldSelf": false,
	"format": true, "listMapKey": true, "immutable": false, "intOrString": false,
}

// attributes is what the @cuegate attributes of one value say.
type attributes struct {
	rules                  []rule
	listMapKeys            []string
	format                 string
	immutable, intOrString bool
	at                     map[string]source.Place
}

type rule struct {
	extv1.ValidationRule
	origin Rule
}

func (t *translator) attributes(s site, r *reading, alternatives []alternative) attributes {
	var found []*ast.Attribute
	for _, field := range slices.Concat(r.direct, r.referenced) {
		found = append(found, field.Attrs...)
	}
	for _, a := range alternatives {
		for _, decl := range declarations(a.literals) {
			if attribute, ok := decl.(*ast.Attribute); ok {
				found = append(found, attribute)
			}
		}
	}
	attrs := attributes{at: map[string]source.Place{}}
	for _, attribute := range found {
		name, _ := attribute.Split()
		if name == attributeName {
			t.parse(s, attribute, &attrs)
		} else if suggest.Slip(name, []string{attributeName}) != "" {
			t.report(BadAttribute, s, t.place(attribute), fmt.Sprintf("@%s is ignored; did you mean @%s?", name, attributeName), "write @"+attributeName)
		}
	}
	return attrs
}

func (t *translator) parse(s site, attribute *ast.Attribute, attrs *attributes) {
	at := t.place(attribute).Or(s.at)
	known := slices.Sorted(maps.Keys(arguments))
	bad := func(format string, args ...any) {
		t.report(BadAttribute, s, at, fmt.Sprintf(format, args...),
			`write @cuegate(rule="…", message="…"), @cuegate(immutable), @cuegate(listMapKey=name) or @cuegate(intOrString)`)
	}
	parsed := t.ctx.CompileString("x: _ " + attribute.Text).LookupPath(cue.MakePath(cue.Str("x"))).Attribute(attributeName)
	if err := parsed.Err(); err != nil {
		bad("@cuegate is malformed: %v", err)
		return
	}
	given := map[string]string{}
	for i := range parsed.NumArgs() {
		key, value := parsed.Arg(i)
		takesValue, ok := arguments[key]
		_, repeated := given[key]
		switch {
		case !ok:
			bad("@cuegate has no argument %q%s", key, suggest.DidYouMean(key, known))
			return
		case takesValue && value == "":
			bad("%s needs a value: %s=…", key, key)
			return
		case !takesValue && value != "":
			bad("%s takes no value", key)
			return
		case key == "listMapKey":
			if !slices.Contains(attrs.listMapKeys, value) {
				attrs.listMapKeys = append(attrs.listMapKeys, value)
			}
		case repeated:
			bad("%s is given twice; write one @cuegate for each rule", key)
			return
		}
		given[key], attrs.at[key] = value, at
	}
	_, attrs.immutable = attrs.at["immutable"]
	_, attrs.intOrString = attrs.at["intOrString"]
	r := extv1.ValidationRule{Rule: given["rule"], Message: given["message"], MessageExpression: given["messageExpression"], FieldPath: given["fieldPath"]}
	if reason, ok := given["reason"]; ok {
		r.Reason = new(extv1.FieldValueErrorReason(reason))
	}
	if _, ok := given["optionalOldSelf"]; ok {
		r.OptionalOldSelf = new(true)
	}
	attrs.format = cmp.Or(given["format"], attrs.format)
	if r.Rule != "" {
		attrs.rules = append(attrs.rules, rule{ValidationRule: r, origin: Rule{At: at}})
	} else if r != (extv1.ValidationRule{}) {
		bad("message, messageExpression, fieldPath, reason and optionalOldSelf belong to a rule, and this @cuegate has none")
	}
}

func (t *translator) apply(s site, n *node, attrs attributes) {
	if n.impossible || t.failed {
		return
	}
	n.immutable = attrs.immutable
	for _, r := range attrs.rules {
		addRuleTo(&n.schema, s.places, r)
	}
	if attrs.intOrString && !n.schema.XIntOrString {
		t.report(BadAttribute, s, attrs.at["intOrString"], "intOrString is for a field that is int | string, which "+s.path+" is not", "remove it, or allow both types")
	}
	if attrs.format != "" && n.schema.Type != typeString {
		t.report(BadAttribute, s, attrs.at["format"], "format is for a string, which "+s.path+" is not", "remove it, or move it to a string")
	} else if attrs.format != "" {
		n.schema.Format = attrs.format
	}
	if attrs.listMapKeys != nil {
		t.listMap(s, &n.schema, attrs.listMapKeys, attrs.at["listMapKey"])
	}
}

func (t *translator) listMap(s site, list *props, keys []string, at source.Place) {
	if list.Items == nil || list.Items.Schema.Type != typeObject {
		t.report(BadAttribute, s, at, "listMapKey is for a list of structs, which "+s.path+" is not", "move it to the list, or use list.UniqueItems() for scalars")
		return
	}
	item := list.Items.Schema
	for _, key := range keys {
		field, ok := item.Properties[key]
		if !ok {
			t.report(BadAttribute, s, at, fmt.Sprintf("the items of %s have no field %q%s", s.path, key,
				suggest.DidYouMean(key, slices.Collect(maps.Keys(item.Properties)))), "name a field of the items")
			return
		}
		if field.Default == nil && !slices.Contains(item.Required, key) {
			t.report(BadAttribute, s, at, fmt.Sprintf("the key %q of %s may be left out, which the API server does not allow", key, s.path), "make it required, or give it a default")
			return
		}
	}
	list.XListType = new("map")
	list.XListMapKeys = keys
	// Items with distinct keys are unique.
	list.XValidations = slices.DeleteFunc(list.XValidations, func(r extv1.ValidationRule) bool { return r.Rule == uniqueItems })
}

// misplaced reports a @cuegate on a helper that constrains nothing, as it is no type that a field could use.
func (t *translator) misplaced(s site, helper *ast.Field) {
	for _, attribute := range helper.Attrs {
		if name, _ := attribute.Split(); name == attributeName && strings.HasPrefix(labelOf(helper), "_") && t.scope.reads(helper.Value) != "" {
			t.report(BadAttribute, s, t.place(attribute), "@cuegate has no effect on the hidden field "+labelOf(helper), "move it to the enclosing struct")
		}
	}
}

func unchanged(at source.Place) rule {
	return rule{ValidationRule: extv1.ValidationRule{Rule: "self == oldSelf", Message: "is immutable"}, origin: Rule{At: at}}
}

// immutable forbids a change to a field. The API server runs a field's rule only where the field
// is in both versions, so one that may be absent also needs a rule on its struct.
func (t *translator) immutable(s, at site, parent, field *props, name string, alwaysSet bool) {
	addRuleTo(field, at.places, unchanged(at.at))
	if alwaysSet {
		return
	}
	escaped, ok := apiservercel.Escape(name)
	if !ok {
		t.report(BadAttribute, at, at.at, "CEL cannot name "+at.path+", so nothing stops it from being added or removed", "make it required, or rename it")
		return
	}
	addRuleTo(parent, s.places, rule{
		ValidationRule: extv1.ValidationRule{
			Rule:    fmt.Sprintf("has(self.%s) == has(oldSelf.%[1]s)", escaped),
			Message: name + " is immutable, so it cannot be added or removed",
		},
		origin: Rule{At: at.at},
	})
}

func addRuleTo(schema *props, places *Places, r rule) {
	if slices.ContainsFunc(schema.XValidations, func(other extv1.ValidationRule) bool { return other.Rule == r.Rule }) {
		return
	}
	if places.Rules == nil {
		places.Rules = map[string]Rule{}
	}
	schema.XValidations = append(schema.XValidations, r.ValidationRule)
	places.Rules[r.Rule] = r.origin
}

func celName(field string) string {
	if escaped, ok := apiservercel.Escape(field); ok {
		return escaped
	}
	return field
}
