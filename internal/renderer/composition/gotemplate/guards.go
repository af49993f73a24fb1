package gotemplate

import (
	"slices"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

var comparisons = map[string]renderer.Op{
	"eq": renderer.Equal, "ne": renderer.Unequal,
	"lt": renderer.Less, "le": renderer.AtMost,
	"gt": renderer.Greater, "ge": renderer.AtLeast,
}

// guard returns tests of the XR's spec that make the value true.
func (v value) guard() renderer.Guard {
	if v.tests != nil {
		return v.tests
	}
	return v.test(renderer.Truthy, nil)
}

// test returns nothing unless the value is a field of the XR's spec.
func (v value) test(op renderer.Op, with any) renderer.Guard {
	// What is computed from one field, as by int or len, is taken for that field.
	sources := v.is.with(v.from)
	if len(v.is) > 0 {
		sources = v.is[:1]
	}
	if len(sources) != 1 {
		return nil
	}
	spec := append(slices.Clip(step.CompositePath), "spec")
	path := sources[0].path()
	if len(path) <= len(spec) || !slices.Equal(path[:len(spec)], spec) {
		return nil
	}
	path = slices.DeleteFunc(path[len(step.CompositePath):], func(key string) bool { return key == renderer.Any })
	return renderer.Guard{{Path: path, Op: op, Value: with}}
}

// testsOfCall returns tests that make the result of a function true.
func testsOfCall(function string, arguments []value) renderer.Guard {
	if len(arguments) == 0 {
		return nil
	}
	first := arguments[0]
	last := arguments[len(arguments)-1]
	switch function {
	case "and":
		var all renderer.Guard
		for _, argument := range arguments {
			all = append(all, argument.guard()...)
		}
		return all
	case "or":
		return first.guard()
	case "not", "empty":
		return first.guard().Negated()
	case "hasKey":
		return first.get(last.asKey()).test(renderer.Set, nil)
	}
	op, isComparison := comparisons[function]
	literals := either(arguments...)
	switch {
	case !isComparison:
	case len(literals.texts) > 0:
		return literals.test(op, literals.texts[len(literals.texts)-1])
	case len(last.numbers) > 0:
		return first.test(op, last.numbers[0])
	case last.isTrue:
		return first.test(op, true)
	}
	return nil
}
