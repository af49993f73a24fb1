package bundle

import (
	"fmt"
	"slices"
)

// Plan holds the settings of one size of the service, such as cpu.
type Plan map[string]string

var planNames = []string{"small", "medium", "large"}

// PlanNames returns the plans that a composite can choose.
func PlanNames() []string { return slices.Clone(planNames) }

func (b *Bundle) readPlans() {
	var plans map[string]tree
	if !b.decode(plansPath, &plans) {
		return
	}
	b.Plans = map[string]Plan{}
	for _, name := range sortedKeys(plans) {
		settings := b.treeAt(plansPath.Key(name))
		b.Plans[name] = Plan{}
		for _, key := range sortedKeys(settings) {
			switch value := settings[key]; value.(type) {
			case nil, tree, []any:
				at := plansPath.Key(name, key)
				b.problems.add(Invalid, b.Place(at), "%s: expected text", at)
			default:
				b.Plans[name][key] = fmt.Sprint(value) // cpu: 2 needs no quotes
				b.rejectAttempts(plansPath.Key(name, key), b.Plans[name][key])
				settings[key] = b.Plans[name][key]
			}
		}
		if !slices.Contains(planNames, name) {
			b.problems.add(BadPlan, b.doc.KeyPlace(plansPath.Key(name)), "no XR can choose the plan %q: spec.parameters.plan is one of %s", name, list(planNames)).
				Remedy = "rename the plan, or remove it"
		}
	}
	if missing := slices.DeleteFunc(slices.Clone(planNames), func(name string) bool { return b.Plans[name] != nil }); len(plans) > 0 && len(missing) > 0 {
		b.problems.add(BadPlan, b.Place(plansPath), "plans lacks %s, which spec.parameters.plan allows", list(missing)).
			Remedy = "define all of " + list(planNames)
	}
}
