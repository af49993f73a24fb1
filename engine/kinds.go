package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// applyKinds gives objects of declared kinds their hints, and holds back those that the
// cluster cannot know yet. Crossplane applies nothing at all while one kind is unknown.
func (m *Module) applyKinds(result *Result, observed map[string]Object) {
	kinds := map[string]contract.Kind{}
	for _, name := range slices.Sorted(maps.Keys(m.declared.Kinds)) {
		kind := m.declared.Kinds[name]
		for key, resource := range result.Resources {
			if groupOf(resource.Object) != kind.Group || fieldpath.Text(resource.Object, "kind") != kind.Kind {
				continue
			}
			kinds[key] = kind
			if resource.Ready == Unspecified && kind.Readiness != nil {
				resource.Ready = NotReady
				if satisfies(observed[key], *kind.Readiness) {
					resource.Ready = Ready
				}
				result.Resources[key] = resource
			}
		}
	}
	for key, kind := range kinds {
		if observed[key] == nil && !installed(kind, result.Resources, observed) {
			if result.Held == nil {
				result.Held = map[string]Resource{}
			}
			result.Held[key] = result.Resources[key]
		}
	}
	for key := range result.Held {
		delete(result.Resources, key)
	}
}

// definitionKinds define another kind, which is served once they are Established.
var definitionKinds = map[string]bool{
	"apiextensions.k8s.io/CustomResourceDefinition":           true,
	"apiextensions.crossplane.io/CompositeResourceDefinition": true,
}

// installed reports whether all that this render does to install a kind has taken effect.
func installed(kind contract.Kind, resources map[string]Resource, observed map[string]Object) bool {
	for key, resource := range resources {
		body := resource.Object
		isCRD := definitionKinds[groupOf(body)+"/"+fieldpath.Text(body, "kind")]
		defines := isCRD && fieldpath.Text(body, "spec", "group") == kind.Group && fieldpath.Text(body, "spec", "names", "kind") == kind.Kind
		if !defines && !slices.Contains(kind.InstalledBy, key) {
			continue
		}
		var done bool
		switch {
		case isCRD:
			done = hasCondition(observed[key], "Established", "True")
		case resource.Ready == Unspecified:
			done = hasCondition(observed[key], "Ready", "True")
		default:
			done = resource.Ready == Ready && observed[key] != nil
		}
		if !done {
			return false
		}
	}
	return true
}

func satisfies(object Object, rule contract.Readiness) bool {
	if rule.Condition != nil {
		return hasCondition(object, rule.Condition.Type, cmp.Or(rule.Condition.Status, "True"))
	}
	value, found := fieldpath.New(strings.Split(strings.TrimPrefix(rule.Path, "."), ".")...).Get(object)
	return found && len(fieldpath.Diff(carried(value), carried(rule.Equals))) == 0
}

// hasCondition ignores a condition that says it describes an earlier generation.
func hasCondition(object Object, conditionType, status string) bool {
	value, _ := fieldpath.New("status", "conditions").Get(object)
	conditions, _ := value.([]any)
	generation, _ := fieldpath.New("metadata", "generation").Get(object)
	current, _ := carried(generation).(int64)
	return slices.ContainsFunc(conditions, func(condition any) bool {
		generation, _ := fieldpath.New("observedGeneration").Get(condition)
		seen, said := carried(generation).(int64)
		return fieldpath.Text(condition, "type") == conditionType && fieldpath.Text(condition, "status") == status &&
			(!said || seen >= current)
	})
}

func groupOf(object Object) string {
	group, _, qualified := strings.Cut(fieldpath.Text(object, "apiVersion"), "/")
	if !qualified {
		return ""
	}
	return group
}
