package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
)

// VersionKind is a kind in one version, with the fields APIVersion and Kind.
type VersionKind = renderer.VersionKind

// applyKinds gives objects of declared kinds their hints, and holds back those that the
// cluster cannot know yet. Crossplane applies nothing at all while one kind is unknown.
func (m *Module) applyKinds(result *Result, in Input) {
	observed := in.Observed
	kinds := map[string]contract.Kind{}
	for _, name := range slices.Sorted(maps.Keys(m.declared.Kinds)) {
		kind := m.declared.Kinds[name]
		for key, resource := range result.Resources {
			if defines(resource.Object, kind) {
				result.cede(key, kind.Cede, observed[key])
			}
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
		if observed[key] != nil {
			continue
		}
		waits := !installed(kind, result.Resources, observed)
		if !waits && kind.WaitUntilServed {
			object := result.Resources[key].Object
			awaited := VersionKind{APIVersion: fieldpath.Text(object, "apiVersion"), Kind: kind.Kind}
			if result.Awaited == nil {
				result.Awaited = map[VersionKind]string{}
			}
			result.Awaited[awaited] = kind.Plural + "." + kind.Group
			waits = slices.Contains(in.Unserved, awaited)
		}
		if waits {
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

func isDefinition(object Object) bool {
	return definitionKinds[groupOf(object)+"/"+fieldpath.Text(object, "kind")]
}

// defines reports whether an object is the CRD or XRD of a kind.
func defines(object Object, kind contract.Kind) bool {
	return isDefinition(object) && fieldpath.Text(object, "spec", "group") == kind.Group && fieldpath.Text(object, "spec", "names", "kind") == kind.Kind
}

// installed reports whether all that this render does to install a kind has taken effect.
func installed(kind contract.Kind, resources map[string]Resource, observed map[string]Object) bool {
	for key, resource := range resources {
		if !defines(resource.Object, kind) && !slices.Contains(kind.InstalledBy, key) {
			continue
		}
		var done bool
		switch {
		case isDefinition(resource.Object):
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
