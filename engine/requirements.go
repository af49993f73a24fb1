package engine

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/data/conform"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
)

// Requirement is one entry of out.requirements: a selector of objects to fetch.
type Requirement struct {
	APIVersion  string            `json:"apiVersion"`
	Kind        string            `json:"kind"`
	MatchName   string            `json:"matchName,omitempty"`
	MatchLabels map[string]string `json:"matchLabels,omitempty"`
	Namespace   string            `json:"namespace,omitempty"`
}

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
				if hint = suggest.DidYouMean(key, []string{"matchName", "matchLabels"}); hint != "" {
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
	if err != nil || len(first.Requirements) == 0 || len(cluster) == 0 {
		return first, nil, err
	}
	in.Required = make(map[string][]Object, len(first.Requirements))
	found := false
	for name, requirement := range first.Requirements {
		in.Required[name] = requirement.selected(cluster)
		found = found || len(in.Required[name]) > 0
	}
	// The first render was given the same empty lists.
	if !found {
		return first, in.Required, nil
	}
	second, err := m.Render(in)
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

func (q Requirement) selected(cluster []Object) []Object {
	text := fieldpath.Text
	found := slices.DeleteFunc(slices.Clone(cluster), func(o Object) bool {
		for key, want := range q.MatchLabels {
			if got, _ := fieldpath.New("metadata", "labels", key).Get(o); got != want {
				return true
			}
		}
		return text(o, "apiVersion") != q.APIVersion || text(o, "kind") != q.Kind ||
			q.Namespace != "" && text(o, "metadata", "namespace") != q.Namespace ||
			q.MatchName != "" && text(o, "metadata", "name") != q.MatchName
	})
	slices.SortStableFunc(found, func(a, b Object) int {
		return cmp.Or(
			cmp.Compare(text(a, "metadata", "namespace"), text(b, "metadata", "namespace")),
			cmp.Compare(text(a, "metadata", "name"), text(b, "metadata", "name")))
	})
	return found
}
