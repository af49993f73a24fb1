package openapi

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"cuelang.org/go/cue"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Where the value is a whole number, the API server converts a bound or a factor to an int64
// before it compares: 0 passes minimum: 0.5. The conditions here mean the same either way.

func numberTerm(c term, typ string) (props, bool) {
	v := c.argument()
	if v.Kind()&cue.NumberKind == 0 {
		return props{}, false
	}
	f, _ := v.Float64() // the error only says that f is the nearest float
	if c.name == "math.MultipleOf" {
		return multipleOf(math.Abs(f), typ)
	}
	if !isBound(c.op) {
		return props{}, false
	}
	lower := c.op == cue.GreaterThanOp || c.op == cue.GreaterThanEqualOp
	exclusive := c.op == cue.GreaterThanOp || c.op == cue.LessThanOp
	whole := math.Trunc(f)
	// outward is set where cutting the fraction off would let in one more whole number.
	outward := lower == (f > 0)
	switch {
	case math.Abs(f) >= 1<<63 && outward:
		return never(), true
	case math.Abs(f) >= 1<<63:
		return props{}, true
	case f == whole:
		return bound(f, lower, exclusive), true
	case typ == typeInteger:
		return bound(whole, lower, outward), true
	case exclusive == outward:
		return bound(f, lower, exclusive), true
	}
	s := bound(f, lower, false)
	if outward {
		s.AllOf = []props{bound(whole, lower, true)}
	} else {
		s.Not = &props{Enum: []extv1.JSON{encode(v)}}
	}
	return s, true
}

func bound(f float64, lower, exclusive bool) props {
	if f == 0 {
		f = 0 // not -0
	}
	if lower {
		return props{Minimum: &f, ExclusiveMinimum: exclusive}
	}
	return props{Maximum: &f, ExclusiveMaximum: exclusive}
}

func multipleOf(factor float64, typ string) (props, bool) {
	switch steps := 1 / factor; {
	case factor == 0 || factor >= 1<<63:
		return props{}, false
	case factor == math.Trunc(factor):
		return props{MultipleOf: &factor}, true
	case steps != math.Trunc(steps):
		return props{}, false
	case typ == typeInteger:
		return props{}, true
	}
	return anyOf(props{MultipleOf: new(1.0)}, props{MultipleOf: &factor}), true
}

// refusesWholeNumbers reports whether a float alternative has no int alternative beside it.
func (t *translator) refusesWholeNumbers(alternatives []alternative) bool {
	return slices.ContainsFunc(alternatives, func(a alternative) bool {
		if a.kinds&cue.NumberKind != cue.FloatKind {
			return false
		}
		if a.constant.Exists() {
			whole := t.ctx.CompileBytes(encode(a.constant).Raw)
			return isWhole(a.constant) && !slices.ContainsFunc(alternatives, func(b alternative) bool {
				return b.admits(whole) && (!b.constant.Exists() || b.constant.Equals(whole))
			})
		}
		condition, _ := t.terms(a.terms, props{Type: typeNumber})
		return !t.covers(alternatives, cue.IntKind, condition)
	})
}

// covers reports whether an alternative plainly admits the numbers of the kind that meet the condition.
func (t *translator) covers(alternatives []alternative, kind cue.Kind, condition props) bool {
	return slices.ContainsFunc(alternatives, func(a alternative) bool {
		if a.kinds&kind == 0 || a.constant.Exists() {
			return false
		}
		other, _ := t.terms(a.terms, props{Type: typeNumber})
		return reflect.DeepEqual(allOf(condition, other), condition)
	})
}

// checkFloatDefault reports a default such as 1.0 that CUE rejects once the API server has filled it in.
func (t *translator) checkFloatDefault(s site, field cue.Value, schema props) {
	if t.output || schema.Type != typeNumber || schema.Default == nil {
		return
	}
	filledIn := t.ctx.CompileBytes(schema.Default.Raw)
	if filledIn.Kind() == cue.IntKind && field.Unify(filledIn).Err() != nil {
		// The warning about whole numbers has the same cause.
		t.issues = slices.DeleteFunc(t.issues, func(issue Issue) bool { return issue.Kind == Drift && issue.Path == s.path })
		t.report(Inexpressible, s, s.at, fmt.Sprintf("the default of %s reaches CUE as the int %s, which is no float: every XR that leaves the field out fails to render", s.path, schema.Default.Raw),
			fmt.Sprintf("write the default as %s, and number in place of float", schema.Default.Raw))
	}
}
