package openapi

import (
	"maps"
	"math/bits"
	"slices"

	"cuelang.org/go/cue"

	"github.com/cuegate/cuegate/internal/data/source"
)

// maxCounted bounds the schemas of a matchN whose count has no keyword, since every subset is spelt out.
const maxCounted = 6

// matched returns the schemas that a matchN or a matchIf tries.
func matched(c term) []cue.Value {
	if c.name == "matchIf" {
		return c.args
	}
	if c.name != "matchN" || len(c.args) != 2 {
		return nil
	}
	schemas, _ := elements(c.args[1])
	return schemas
}

func (t *translator) allowsCount(c term, n int) bool {
	return len(c.args) == 2 && c.args[0].Unify(t.ctx.Encode(n)).Validate() == nil
}

// matchedKinds returns the kinds that a value can have and still satisfy a matchN.
func (r *reading) matchedKinds(c term, depth int) (kinds cue.Kind) {
	if r.t.allowsCount(c, 0) {
		return cue.TopKind
	}
	for _, schema := range matched(c) {
		aside := &reading{t: r.t, steps: r.steps}
		for _, a := range aside.read(schema, c.at, depth+1) {
			kinds |= a.kinds
		}
		r.steps, r.overflow = aside.steps, r.overflow || aside.overflow
	}
	return kinds
}

func (t *translator) conditions(c term, base props) ([]props, bool) {
	var conditions []props
	for _, schema := range matched(c) {
		condition, ok := t.condition(base, schema)
		if !ok {
			return nil, false
		}
		conditions = append(conditions, condition)
	}
	return conditions, true
}

func (t *translator) matchIf(c term, base props) (props, bool) {
	parts, ok := t.conditions(c, base)
	if !ok || len(parts) != 3 {
		return props{}, false
	}
	return anyOf(allOf(parts[0], parts[1]), allOf(not(parts[0]), parts[2])), true
}

func (t *translator) matchN(c term, base props) (props, bool) {
	parts, ok := t.conditions(c, base)
	if !ok {
		return props{}, false
	}
	var counts []int
	for n := range len(parts) + 1 {
		if t.allowsCount(c, n) {
			counts = append(counts, n)
		}
	}
	none := not(anyOf(parts...))
	switch {
	case len(counts) == len(parts)+1:
		return props{}, true
	case slices.Equal(counts, []int{0}):
		return none, true
	case slices.Equal(counts, []int{len(parts)}):
		return allOf(parts...), true
	case slices.Equal(counts, []int{1}):
		return props{OneOf: parts}, true
	case slices.Equal(counts, []int{0, 1}):
		return props{OneOf: append(parts, none)}, true
	case len(counts) == len(parts) && !slices.Contains(counts, 0):
		return anyOf(parts...), true
	case len(parts) > maxCounted:
		return props{}, false
	}
	var subsets []props
	for subset := range uint(1) << len(parts) {
		if !slices.Contains(counts, bits.OnesCount(subset)) {
			continue
		}
		exactly := slices.Clone(parts)
		for i := range parts {
			if subset&(1<<i) == 0 {
				exactly[i] = not(parts[i])
			}
		}
		subsets = append(subsets, props{AllOf: exactly})
	}
	return anyOf(subsets...), true
}

// condition returns the condition under which a value of the schema base unifies with all the
// conjuncts. It must be exact, since a caller may negate it.
func (t *translator) condition(base props, conjuncts ...cue.Value) (props, bool) {
	r := &reading{t: t}
	alternatives := t.simplify(r.all(conjuncts, source.Place{}, 0))
	t.values++
	if r.overflow || len(r.dependencies) > 0 || t.values > maxValues {
		return props{}, false
	}
	if slices.ContainsFunc(alternatives, func(a alternative) bool { return a.kinds == cue.TopKind && a.terms == nil }) {
		return props{}, true
	}
	if len(alternatives) == 0 {
		return never(), true
	}
	if base.Type == "" || base.Nullable {
		return props{}, false // a condition cannot test a type, nor tell null apart
	}
	if base.Type != typeObject && base.Type != typeArray {
		condition, dropped := t.scalarCondition(alternatives, base.Type)
		return condition, dropped == nil && (base.Type != typeNumber || !t.refusesWholeNumbers(alternatives))
	}
	var options []props
	for _, a := range alternatives {
		if a.kinds&kindsOf(base.Type) == 0 {
			continue
		}
		inner := t.fieldsCondition
		if base.Type == typeArray {
			inner = t.itemsCondition
		}
		option, ok := inner(base, a)
		condition, dropped := t.terms(a.terms, base)
		if !ok || dropped != nil {
			return props{}, false
		}
		options = append(options, allOf(option, condition))
	}
	return anyOf(options...), true
}

func (t *translator) itemsCondition(base props, a alternative) (props, bool) {
	if len(a.literals) == 0 {
		return props{}, true
	}
	head, tail := elements(a.whole())
	if len(head) > 0 {
		return props{}, false
	}
	if !slices.ContainsFunc(a.literals, hasEllipsis) {
		return props{MaxItems: new(int64(0))}, true
	}
	each, ok := t.condition(*base.Items.Schema, tail...)
	if isEmpty(each) {
		return each, ok
	}
	return props{Items: items(each)}, ok
}

func (t *translator) fieldsCondition(base props, a alternative) (condition props, ok bool) {
	if len(a.literals) == 0 {
		return props{}, true
	}
	defer t.scope.enter(a.literals)()
	if hasComprehension(a.literals) {
		return props{}, false
	}
	defer func(was bool) { t.inDefinition = was }(t.inDefinition)
	t.inDefinition = t.inDefinition || a.named
	whole := a.whole()
	closedBase := base.XPreserveUnknownFields == nil && base.AdditionalProperties == nil
	absent := func(name string) { narrow(&condition, not(props{Required: []string{name}})) }
	fields, err := whole.Fields(cue.Optional(true), cue.Patterns(true))
	for err == nil && fields.Next() {
		selector := fields.Selector()
		if selector.ConstraintType() == cue.PatternConstraint {
			return props{}, false
		}
		name := selector.Unquoted()
		declared, known := base.Properties[name]
		if known && declared.Nullable && !isAny(declared) {
			return props{}, false // a default of null is there for CUE and absent for the API server
		}
		value := props{}
		if known || !closedBase {
			value, ok = t.condition(declared, fields.Value())
			if !ok {
				return props{}, false
			}
		}
		if isNever(value) {
			absent(name)
		} else if !isEmpty(value) {
			narrow(&condition, props{Properties: map[string]props{name: value}})
		}
		// A regular field that is left out takes the schema's own value, which fails only for what that requires.
		if selector.ConstraintType() == cue.RequiredConstraint || (selector.ConstraintType() == 0 && fields.Value().Validate(cue.Final()) != nil) {
			condition.Required = append(condition.Required, name)
		}
	}
	if t.inDefinition && !isOpen(a, whole) {
		if !closedBase {
			return props{}, false
		}
		for _, name := range slices.Sorted(maps.Keys(base.Properties)) {
			if !whole.Allows(cue.Str(name)) {
				absent(name)
			}
		}
	}
	return condition, err == nil
}

// declareMatched gives an open struct the fields that only its matchN names, since a condition
// may speak only of declared fields. They get the type that the matchN expects.
func (t *translator) declareMatched(s site, schema *props, terms []term) {
	found := map[string]props{}
	for _, c := range terms {
		for _, v := range matched(c) {
			option, places := t.aside(s, v)
			for name, field := range option.Properties {
				if _, declared := schema.Properties[name]; declared || isAny(field) {
					continue
				}
				if other, ok := found[name]; ok {
					field = loosest(other, field)
				}
				found[name] = shape(field)
				s.places.Fields[name] = places.Fields[name]
			}
		}
	}
	maps.Copy(schema.Properties, found)
}
