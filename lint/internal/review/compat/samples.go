package compat

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/jsontext"
)

// maxSamples bounds the values that one question tries.
const maxSamples = 4096

// samples returns values of the schema's type. If they are complete, then every value of the
// schema meets just those of the conditions that one of them does.
func samples(s props, conditions []props) (values []any, complete bool) {
	for _, c := range conditionsOf(s) {
		if c.Enum != nil {
			return literals([]props{c}), true
		}
	}
	complete = true
	for _, typ := range typesOf(s) {
		var more []any
		all := false
		switch typ {
		case typeBoolean:
			more, all = []any{false, true}, true
		case typeInteger:
			more, all = integers(conditions)
		case typeNumber:
			more, all = fractions(conditions)
		case typeString:
			more, all = texts(conditions)
		case typeObject:
			more, all = objects(s, conditions)
		}
		values = append(values, more...)
		complete = complete && all
	}
	return values, complete
}

func literals(conditions []props) (values []any) {
	visit(conditions, func(c props) {
		for _, option := range c.Enum {
			values = append(values, jsontext.Value(option.Raw))
		}
	})
	return values
}

// edges returns, in order, the numbers at which a condition may turn.
func edges(conditions []props) []float64 {
	found := []float64{0}
	visit(conditions, func(c props) {
		for _, bound := range []*float64{c.Minimum, c.Maximum} {
			if bound != nil {
				found = append(found, *bound)
			}
		}
		if c.Format == "int32" {
			found = append(found, math.MinInt32, math.MaxInt32)
		}
	})
	for _, value := range literals(conditions) {
		switch n := value.(type) {
		case int64:
			found = append(found, float64(n))
		case float64:
			found = append(found, n)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// integers returns those around each edge, for as far as the factors take to repeat.
func integers(conditions []props) (values []any, complete bool) {
	period := int64(1)
	complete = true
	visit(conditions, func(c props) {
		if c.MultipleOf == nil || *c.MultipleOf < 1 {
			return
		}
		common := period
		for ; common <= maxSamples && math.Mod(float64(common), *c.MultipleOf) != 0; common += period {
		}
		complete = complete && common <= maxSamples
		if complete {
			period = common
		}
	})
	var found []int64
	for _, edge := range edges(conditions) {
		const limit = 1<<63 - 2*maxSamples
		for n, step := int64(max(-limit, min(edge, limit))), -period-1; step <= period+1 && len(found) < 16*maxSamples; step++ {
			found = append(found, n+step)
		}
	}
	slices.SortFunc(found, func(a, b int64) int { return cmp.Or(cmp.Compare(max(a, -a), max(b, -b)), cmp.Compare(b, a)) })
	for _, n := range slices.Compact(found) {
		values = append(values, n)
	}
	return values, complete && len(found) < 16*maxSamples
}

// fractions returns the numbers that are not whole at each edge, and on both sides of it.
func fractions(conditions []props) (values []any, complete bool) {
	all := edges(conditions)
	for i, edge := range all {
		below, above := edge-1, edge+1
		if i > 0 {
			below = max(below, all[i-1])
		}
		if i+1 < len(all) {
			above = min(above, all[i+1])
		}
		for _, n := range []float64{edge, (edge + above) / 2, (edge + below) / 2} {
			if n != math.Trunc(n) {
				values = append(values, n)
			}
		}
	}
	return values, !mentions(conditions, func(c props) bool { return c.MultipleOf != nil && *c.MultipleOf != math.Trunc(*c.MultipleOf) })
}

func texts(conditions []props) (values []any, complete bool) {
	var patterns, quoted []string
	var lengths []int64
	visit(conditions, func(c props) {
		if c.Pattern != "" && !slices.Contains(patterns, c.Pattern) {
			patterns = append(patterns, c.Pattern)
		}
		if c.MinLength != nil {
			lengths = append(lengths, *c.MinLength)
		}
		if c.MaxLength != nil {
			lengths = append(lengths, *c.MaxLength+1)
		}
	})
	for _, value := range literals(conditions) {
		if literal, ok := value.(string); ok {
			values, quoted = append(values, literal), append(quoted, regexp.QuoteMeta(literal))
		}
	}
	if quoted != nil {
		patterns = append(patterns, "^(?:"+strings.Join(quoted, "|")+")$")
	}
	found, complete := distinguish(patterns, lengths)
	for _, value := range found {
		values = append(values, value)
	}
	return values, complete && !mentions(conditions, hasFormat)
}

// fieldConditions returns the fields that conditions name, each with the conditions on its value.
func fieldConditions(conditions []props) map[string][]props {
	named := map[string][]props{}
	visit(conditions, func(c props) {
		for _, key := range c.Required {
			named[key] = slices.Clip(named[key])
		}
		for key, inner := range c.Properties {
			named[key] = append(named[key], inner)
		}
	})
	return named
}

// objects combines, for each field that the conditions name, its absence and its samples.
func objects(s props, conditions []props) (values []any, complete bool) {
	named := fieldConditions(conditions)
	complete = len(literals(conditions)) == 0
	if mentions(conditions, countsFields) {
		complete = complete && others(s) == nil
		for key := range s.Properties {
			named[key] = slices.Clip(named[key])
		}
	}
	values = []any{map[string]any{}}
	for _, key := range slices.Sorted(maps.Keys(named)) {
		inner := fieldOf(s, key)
		if inner == nil {
			continue
		}
		options := []any{true} // any value shows presence
		if named[key] != nil {
			own := conditionsOf(*inner)
			all := false
			options, all = samples(*inner, slices.Concat(named[key], own))
			valid := validator(*inner, own...)
			stored := defaulter(*inner)
			options = slices.DeleteFunc(options, func(option any) bool { return !valid(stored(option)) })
			complete = complete && all && !inner.Nullable
		}
		if len(values)*(len(options)+1) > maxSamples {
			return nil, false
		}
		without := values
		if slices.Contains(s.Required, key) && inner.Default == nil {
			values = nil
		}
		for _, rest := range without {
			for _, option := range options {
				with := maps.Clone(rest.(map[string]any))
				with[key] = option
				values = append(values, with)
			}
		}
	}
	return values, complete
}
