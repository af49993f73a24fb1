package openapi

import (
	"maps"
	"math"
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/cuegate/cuegate/internal/data/source"
)

const uniqueItems = "self.all(a, self.exists_one(b, a == b))"

// lists translates a choice of lists: any number of fixed ones, and at most one with a type.
func (t *translator) lists(s site, alternatives []alternative, union source.Place) props {
	if len(alternatives) == 1 {
		return t.nested(s, alternatives[0], t.list)
	}
	var fixed props
	var general []props
	var element *props
	for _, a := range alternatives {
		schema := t.nested(s, a, t.list)
		if schema.Type != typeArray {
			return schema // recursive
		}
		if a.isData() {
			fixed.Enum = append(fixed.Enum, encode(a.whole()))
		} else {
			general = append(general, schema)
		}
		if schema.MaxItems == nil || *schema.MaxItems > 0 {
			if element != nil {
				schema.Items = items(loosest(*element, *schema.Items.Schema))
			}
			element = schema.Items.Schema
		}
	}
	if element == nil {
		element = new(anyValue())
	}
	switch {
	case len(general) == 0:
		return props{Type: typeArray, Items: items(*element), Enum: distinct(fixed.Enum)}
	case len(general) == 1 && alike(*element, *general[0].Items.Schema):
		// A fixed list need not meet the conditions of the other, so those become one side of a choice.
		condition := general[0]
		schema := props{Type: typeArray, Items: condition.Items, XListType: condition.XListType, XListMapKeys: condition.XListMapKeys, XValidations: condition.XValidations}
		condition.Type, condition.Items, condition.XListType, condition.XListMapKeys, condition.XValidations = "", nil, nil, nil, nil
		narrow(&schema, anyOf(fixed, condition))
		return schema
	}
	t.report(Inexpressible, s, union, s.path+" is a choice between lists of different items: a type-crossing disjunction, which a CRD cannot express",
		"declare one list, with the choice on its items: [...(a | b)]")
	return anyValue()
}

func (t *translator) list(s site, a alternative) props {
	head, tail := elements(a.whole())
	open := !slices.ContainsFunc(a.literals, func(n ast.Node) bool {
		_, isList := n.(*ast.ListLit)
		return isList && !hasEllipsis(n)
	})
	if len(a.literals) == 0 && len(head) > 0 {
		open = len(tail) > 0 // the result of a function
	}
	schema := props{Type: typeArray}
	if len(head) > 0 {
		schema.MinItems = new(int64(len(head)))
	}
	if !open {
		schema.MaxItems = new(int64(len(head)))
	}

	var positions [][]cue.Value
	if open {
		positions = append(positions, tail)
	}
	for _, v := range head {
		positions = append(positions, []cue.Value{v})
	}
	element := anyValue()
	uniform := true
	for i, conjuncts := range positions {
		at := s.element()
		n := t.element(at, conjuncts...)
		switch {
		case n.impossible:
			schema.MaxItems = new(int64(len(head)))
		case i == 0:
			element, s.places.Element = n.schema, at.places
		default:
			uniform = uniform && alike(element, n.schema)
			element = loosest(element, n.schema)
		}
	}
	schema.Items = items(element)
	switch {
	case uniform:
	case a.isData():
		schema.Enum = []extv1.JSON{encode(a.whole())}
	default:
		t.drift(s, s.at, s.path+" is a tuple, but a CRD has one schema for all the items of a list, "+admitsMore,
			"use a struct with a field for each position, or give every item the same type")
	}

	terms := slices.DeleteFunc(slices.Clone(a.terms), func(c term) bool { return c.name == "list.UniqueItems" && t.makeUnique(s, c, &schema) })
	condition, dropped := t.terms(terms, schema)
	t.dropAll(s, dropped)
	narrow(&schema, condition)
	return schema
}

// elements returns the values of a list's fixed positions, and the conjuncts of all the others.
func elements(list cue.Value) (head, tail []cue.Value) {
	for fields, err := list.Fields(cue.Optional(true), cue.Patterns(true)); err == nil && fields.Next(); {
		if fields.Selector().ConstraintType() == cue.PatternConstraint {
			tail = append(tail, fields.Value())
		} else {
			head = append(head, fields.Value())
		}
	}
	return head, tail
}

// element translates the items of a list or the values of a map.
func (t *translator) element(s site, conjuncts ...cue.Value) node {
	n := t.value(s, conjuncts...)
	if n.immutable {
		addRuleTo(&n.schema, s.places, unchanged(s.at))
	}
	return n
}

// makeUnique has the API server refuse repeated items: by a list type, which has no cost to
// budget, wherever server-side apply supports one.
func (t *translator) makeUnique(s site, c term, list *props) bool {
	item := *list.Items.Schema
	switch {
	case isScalar(item):
		list.XListType = new("set")
	case item.Type == typeObject && !item.Nullable && isAllKeys(item):
		list.XListType, list.XListMapKeys = new("map"), slices.Sorted(maps.Keys(item.Properties))
	case t.output || !hasCELType(item):
		return false
	default:
		addRuleTo(list, s.places, rule{
			ValidationRule: extv1.ValidationRule{Rule: uniqueItems, Message: "items must be unique"},
			// Each pair of items costs at least three units.
			origin: Rule{At: c.at.Or(s.at), Carries: "the uniqueness of the items", SizeLimit: int64(math.Sqrt(celconfig.PerCallLimit / 3))},
		})
	}
	return true
}

func isScalar(s props) bool {
	return !s.Nullable && !isAny(s) && s.Type != typeObject && s.Type != typeArray
}

// isAllKeys reports whether every field of a struct is a scalar that is always there.
func isAllKeys(s props) bool {
	for name, field := range s.Properties {
		if !isScalar(field) || field.XIntOrString || (field.Default == nil && !slices.Contains(s.Required, name)) {
			return false
		}
	}
	return len(s.Properties) > 0 && s.XPreserveUnknownFields == nil
}

func (t *translator) listTerm(c term, base props) (props, bool) {
	n, isCount := c.count()
	switch c.name {
	case "list.MinItems":
		return props{MinItems: n}, isCount
	case "list.MaxItems":
		return props{MaxItems: n}, isCount
	case "list.Contains":
		if !isConcrete(c.argument()) || c.argument().Kind()&scalarKinds == 0 {
			return props{}, false
		}
		equal, ok := t.condition(*base.Items.Schema, c.argument())
		return not(props{Items: items(not(equal))}), ok
	}
	return props{}, false
}
