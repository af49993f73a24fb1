package gotemplate

import (
	"errors"
	"reflect"
	"text/template"

	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// errCycle stops a template that makes a map hold itself. Printing one would overflow the stack,
// which ends the process. The real function may well run the template, so this is no fault of it.
var errCycle = errors.New("a map contains itself")

// refuseCycles wraps the functions that write into a map.
func refuseCycles(functions template.FuncMap) {
	set := functions["set"].(func(step.Object, string, any) step.Object)
	functions["set"] = func(dict step.Object, key string, value any) (step.Object, error) {
		return set(dict, key, value), findCycle(value, map[uintptr]bool{})
	}
	for _, name := range []string{"merge", "mergeOverwrite"} {
		merge := functions[name].(func(step.Object, ...step.Object) any)
		functions[name] = func(dict step.Object, others ...step.Object) (any, error) {
			merged := merge(dict, others...)
			return merged, findCycle(merged, map[uintptr]bool{})
		}
	}
	for _, name := range []string{"mustMerge", "mustMergeOverwrite"} {
		merge := functions[name].(func(step.Object, ...step.Object) (any, error))
		functions[name] = func(dict step.Object, others ...step.Object) (any, error) {
			merged, err := merge(dict, others...)
			return merged, errors.Join(err, findCycle(merged, map[uintptr]bool{}))
		}
	}
}

// findCycle searches in depth. entered says of each map that was reached whether the search is still inside it.
func findCycle(value any, entered map[uintptr]bool) error {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if err := findCycle(item, entered); err != nil {
				return err
			}
		}
	case step.Object:
		identity := reflect.ValueOf(value).Pointer()
		inside, reached := entered[identity]
		if inside {
			return errCycle
		}
		if reached {
			return nil
		}
		entered[identity] = true
		for _, field := range value {
			if err := findCycle(field, entered); err != nil {
				return err
			}
		}
		entered[identity] = false
	}
	return nil
}
