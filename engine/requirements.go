package engine

import (
	"maps"
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/data/conform"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Requirement is one entry of out.requirements: a selector of objects to fetch, with the fields
// APIVersion, Kind, MatchName, MatchLabels and Namespace.
type Requirement = renderer.Requirement

func (r *rendering) requirements() (map[string]Requirement, error) {
	entries, err := r.export(StageRequirements, requirementsPath)
	if err != nil {
		return nil, err
	}
	requirements := make(map[string]Requirement, len(entries))
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		at := fieldpath.New("requirements", name)
		var q Requirement
		if _, fault := conform.Decode(entries[name], &q); fault != nil {
			return nil, r.errorAt(StageRequirements, at.Join(fault.Path), "requirement %q: %s", name, fault.Message)
		}
		if (q.MatchName != "") == (len(q.MatchLabels) > 0) {
			entry, _ := entries[name].(Object)
			hint := ""
			for _, key := range slices.Sorted(maps.Keys(entry)) {
				hint = suggest.DidYouMean(key, []string{"matchName", "matchLabels"})
				if hint != "" {
					at = at.Key(key)
					break
				}
			}
			return nil, r.errorAt(StageRequirements, at, "requirement %q must set exactly one of matchName or matchLabels%s", name, hint)
		}
		requirements[name] = q
	}
	return requirements, nil
}

// Reconcile renders as Crossplane does: once with nothing delivered, and again with those
// of the cluster's objects that the requirements select. It also returns what was delivered.
func (m *Module) Reconcile(in Input, cluster []Object) (*Result, map[string][]Object, error) {
	in.Required = nil
	first, err := m.Render(in)
	if err != nil || len(first.Requirements) == 0 || len(cluster)+len(first.Context) == 0 {
		return first, nil, err
	}
	in.Required = make(map[string][]Object, len(first.Requirements))
	found := false
	for name, requirement := range first.Requirements {
		in.Required[name] = requirement.Select(cluster)
		found = found || len(in.Required[name]) > 0
	}
	// The first render was given the same empty lists.
	if !found && len(first.Context) == 0 {
		return first, in.Required, nil
	}
	second, err := m.Render(withContext(in, first.Context))
	if err != nil {
		return nil, in.Required, err
	}
	if !reflect.DeepEqual(first.Requirements, second.Requirements) {
		at := fieldpath.New("requirements")
		const unstable, why = "requirements did not stabilize", ": out.requirements must be a pure function of stable inputs"
		return nil, in.Required, m.newError(StageRequirements, unstable+` for module "."`+why, Problem{Path: at, Message: unstable + why, Place: second.LabelPlace(at)})
	}
	return second, in.Required, nil
}

// withContext returns the input of a step's next call, which Crossplane gives the context that the last one wrote.
func withContext(in Input, written Object) Input {
	environment, _ := written[renderer.EnvironmentKey].(Object)
	in.Environment = fieldpath.Merge(in.Environment, environment)
	in.Context = fieldpath.Merge(in.Context, written)
	delete(in.Context, renderer.EnvironmentKey)
	return in
}
