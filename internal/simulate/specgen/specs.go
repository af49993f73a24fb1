package specgen

import "slices"

// Specs returns up to limit specs that a user might write: the emptiest, and then a few that
// between them hold every value and the pairs that matter. None has text or a number that was
// made to break things. admits, if not nil, is asked about each, and what it refuses is replaced.
func Specs(schema *props, options Options, limit int, admits func(spec Object) bool) []Object {
	space := New(schema, options)
	plan := space.Plan()
	refused := func(row Row) bool { return admits != nil && !admits(space.Spec(row)) }
	accepted := func(row Row) bool { return !refused(row) }
	if refused(space.Base()) {
		space.Rebase(plan.seeds, accepted)
	}
	var specs []Object
	if !refused(space.Base()) {
		plan.Cover(space.Base())
		specs = append(specs, space.Spec(space.Base()))
	}
	attempts := 4 * limit
	for _, goal := range []Goal{Singles, Singles, Extras, Pairs, Rare, Branches, Triples} {
		for row := range plan.Rows(goal) {
			attempts--
			if attempts < 0 || len(specs) >= limit {
				return slices.Clip(specs[:min(limit, len(specs))])
			}
			if !refused(row) {
				specs = append(specs, space.Spec(row))
				continue
			}
			plan.Uncover(row)
			culprits := space.Minimize(space.Changes(row), func(row Row) bool { return refused(plan.Complete(row)) })
			plan.Refuse(culprits, maxCompanionTries, func(row Row) Refusal {
				if accepted(row) {
					return nil
				}
				return func(f *Field) bool { return f.Parent == culprits[0].Field.Parent }
			})
		}
	}
	return specs
}

const maxCompanionTries = 12
