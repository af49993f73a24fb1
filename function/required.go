package function

import (
	"maps"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// maxRounds is how often Crossplane itself calls a function whose requirements keep changing.
const maxRounds = 5

// renderCurrent renders with those of the delivered objects that the module asks for now. Crossplane 2.4 starts a
// reconcile with the objects of the last one's selectors, and stores new selectors only after a success.
// So a stale object that fails the render would fail it for good.
func renderCurrent(module *engine.Module, in engine.Input) (engine.Input, *engine.Result, error) {
	delivered := in.Required
	result, err := module.Render(in)
	if len(delivered) == 0 || err == nil && len(current(delivered, result.Requirements)) == len(delivered) {
		return in, result, err
	}

	// This goes the way that Crossplane would with no memory, starting from nothing.
	fresh := in
	fresh.Required = nil
	for range maxRounds {
		freshResult, freshErr := module.Render(fresh)
		if freshErr != nil && fresh.Required == nil && err != nil {
			break
		}
		if freshErr != nil {
			return fresh, nil, freshErr
		}
		wanted := current(delivered, freshResult.Requirements)
		if len(wanted) == len(delivered) {
			break
		}
		if slices.Equal(slices.Sorted(maps.Keys(wanted)), slices.Sorted(maps.Keys(fresh.Required))) {
			return fresh, freshResult, nil
		}
		fresh.Required = wanted
	}
	return in, result, err
}

// current returns the deliveries that can have been made for the requirements.
func current(delivered map[string][]engine.Object, requirements map[string]engine.Requirement) map[string][]engine.Object {
	kept := map[string][]engine.Object{}
	for name, objects := range delivered {
		requirement, asked := requirements[name]
		if asked && !slices.ContainsFunc(objects, func(o engine.Object) bool { return contradicts(o, requirement) }) {
			kept[name] = objects
		}
	}
	return kept
}

// contradicts goes only by what an object states: one of a cluster-scoped kind has no namespace, whatever was asked.
func contradicts(object engine.Object, q engine.Requirement) bool {
	differs := func(want string, path ...string) bool {
		got := fieldpath.Text(object, path...)
		return want != "" && got != "" && !strings.EqualFold(got, want)
	}
	if differs(q.APIVersion, "apiVersion") || differs(q.Kind, "kind") {
		return true
	}
	if differs(q.Namespace, "metadata", "namespace") || differs(q.MatchName, "metadata", "name") {
		return true
	}
	for key, want := range q.MatchLabels {
		got, _ := fieldpath.New("metadata", "labels", key).Get(object)
		if object["metadata"] != nil && got != want {
			return true
		}
	}
	return false
}
