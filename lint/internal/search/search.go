// Package search looks for the input that nobody wrote a fixture for. It renders generated specs,
// composite names and observations, has every rule judge the renders, and shrinks what breaks.
// It is deterministic, and bounded by a count of renders.
package search

import (
	"cmp"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// The rules under which the search reports what only it can see. Other findings keep their own.
const (
	RuleDrift      = "search/drift"
	RuleIncomplete = "search/incomplete"
)

// Result is what a search found.
type Result struct {
	Found []*Found
	// Inputs counts the inputs that were rendered.
	Inputs int
	// Incomplete says why some value was never tried, or is "".
	Incomplete string
	// Keys lists the resource keys that were rendered, but for those made from generated values.
	Keys []string
}

// limits bound a search. A render counts as one, and one more for each of its objects.
type limits struct {
	// needed is for each step that has to be taken, and spare is the total up to which the
	// search goes on with what is less likely to find something.
	needed, spare int
	// explaining is for shrinking what was found.
	explaining int
	contexts   int
}

var depths = map[string]limits{
	lint.SearchDefault: {needed: 800, spare: 300, explaining: 3000, contexts: 4},
	lint.SearchDeep:    {needed: 10000, spare: 20000, explaining: 30000, contexts: 16},
}

// batch is how many rows are rendered at once. It is fixed, so that every machine plans the same rows.
const batch = 4

type searcher struct {
	*simulate.Module
	// Judge runs every rule on a render, and earlier holds what they found before the search.
	Judge   func(*simulate.Render) []lint.Finding
	earlier []lint.Finding

	limits   limits
	hints    *renderer.Hints
	space    *specgen.Space
	plan     *specgen.Plan
	contexts []context
	known    *known

	trials map[trialKey]*trial
	// spent is the cost of all renders, and spentExplaining of those that only shrank a finding.
	spent, spentExplaining, lastSize, inputs int
	// proven holds the choices that some sound render had.
	proven map[*specgen.Choice]bool
	// counts says, of the fields that were suspected of it, whether they count objects.
	counts map[*specgen.Field]bool
	// unexplained holds trials with a fault that may be new.
	unexplained []*trial
	found       map[finding.FaultID]*Found
	order       []*Found
	seen        *sightings
	collisions  *collisions
}

// Run searches the module's inputs, as deep as its settings say. judge runs every rule on a render,
// and earlier holds what they have found without the search.
func Run(m *simulate.Module, judge func(*simulate.Render) []lint.Finding, earlier []lint.Finding) Result {
	limits, wanted := depths[m.Search()]
	if !wanted || m.Gate() == nil {
		return Result{}
	}
	contexts, seeds := fromFixtures(m, limits.contexts)
	if len(seeds) == 0 && len(m.Renders()) > 0 {
		return Result{} // every fixture fails to render, and says why
	}
	s := &searcher{
		Module: m, Judge: judge, earlier: earlier,
		limits: limits, contexts: contexts, hints: m.Renderer.Reading().Hints(), known: newKnown(m, earlier),
		trials: map[trialKey]*trial{}, proven: map[*specgen.Choice]bool{}, counts: map[*specgen.Field]bool{}, found: map[finding.FaultID]*Found{},
	}
	s.collisions = &collisions{hints: s.hints, proposed: map[proposal]bool{}, perField: map[*specgen.Field]int{}}
	options := specgen.Options{Hints: s.hints, Contexts: len(contexts), Deep: m.Search() == lint.SearchDeep}
	for _, seed := range seeds {
		options.Seeds = append(options.Seeds, seed.spec)
	}
	s.space = specgen.New(m.XRD.Spec, options)
	s.plan, s.seen = s.space.Plan(), newSightings(m, s.space)
	s.keepSelecting(seeds)
	incomplete := s.run(seeds)
	found := merged(s.order)
	if m.XRD.IsWritten() {
		found = foldLoose(m.XRD, found)
	}
	return Result{Found: found, Inputs: s.inputs, Incomplete: incomplete, Keys: s.seen.fixedKeys}
}

// run spends the budget on what is likeliest to find something first. It returns what it left untried.
func (s *searcher) run(seeds []seed) (incomplete string) {
	if !s.start(seeds) {
		if len(s.order) > 0 {
			return ""
		}
		return "no generated spec was both admitted and rendered, so only the fixtures were checked"
	}
	share := func(quarters int) int { return s.looked() + quarters*s.limits.needed/4 }
	if !s.cover(specgen.Singles, share(8)) {
		incomplete = "the search ran out of renders before it had tried every value of every field"
	}
	s.cover(specgen.Pairs, share(4))
	for _, rich := range s.seen.richest() {
		s.tryNames(rich)
		s.tryLife(rich)
	}
	s.reportNeverReady()
	s.tryCollisions(share(1))
	s.cover(specgen.Hostile, share(2))
	s.tryCostly(share(1))
	s.cover(specgen.Branches, s.limits.spare)
	s.cover(specgen.Triples, s.limits.spare)
	if s.Search() == lint.SearchDeep {
		s.cover(specgen.AllPairs, s.limits.spare)
	}
	s.tryCollisions(s.limits.spare)
	return incomplete
}

func (s *searcher) looked() int { return s.spent - s.spentExplaining }

// within reports whether the search may go on, up to a number of renders.
func (s *searcher) within(limit int) bool {
	return s.looked() < limit && s.spentExplaining < s.limits.explaining && s.Run.Ctx.Err() == nil
}

// start tries the emptiest spec. If that is unsound it finds another to tell the rest from.
func (s *searcher) start(seeds []seed) bool {
	emptiest := s.try(input{row: s.space.Base()})
	if !s.sound(emptiest) {
		var towards []specgen.Row
		for _, seed := range seeds {
			towards = append(towards, s.space.Like(seed.spec, seed.context))
		}
		before := s.spent
		s.space.Rebase(towards, func(row specgen.Row) bool { return s.sound(s.try(input{row: row})) })
		s.spentExplaining += s.spent - before
	}
	s.plan.Cover(emptiest.row)
	s.learn(emptiest)
	return s.sound(s.try(input{row: s.space.Base()}))
}

// cover renders rows until a goal is covered or the limit is reached, and reports which.
func (s *searcher) cover(goal specgen.Goal, limit int) bool {
	for s.within(limit) {
		var rows []input
		flush := func() {
			before := s.spent
			for _, t := range s.tryAll(rows) {
				s.learn(t)
			}
			// A row that was refused, or rendered before, still uses up the budget.
			s.spent, rows = max(s.spent, before+1), nil
		}
		planned := false
		for row := range s.plan.Rows(goal) {
			if planned, rows = true, append(rows, input{row: row}); len(rows) == batch {
				if flush(); !s.within(limit) {
					return false
				}
			}
		}
		if !planned {
			return true
		}
		flush()
	}
	return false
}

// learn reports what a planned row shows, and keeps later rows clear of what spoilt it.
func (s *searcher) learn(t *trial) {
	if !s.sound(t) {
		s.plan.Uncover(t.row)
	}
	if t.refusal != nil {
		culprits := s.space.Minimize(s.suspects(t, t.refusal.text), func(row specgen.Row) bool { return s.try(input{row: row}).refusal != nil })
		why := cmp.Or(s.try(input{row: s.space.Base().With(culprits...)}).refusal, t.refusal)
		s.plan.Refuse(culprits, why.concerns, func(row specgen.Row) bool { return s.sound(s.try(input{row: row})) })
	}
	for _, f := range t.faults {
		if s.spoils(f) {
			s.plan.Avoid(s.explain(t, f))
		}
	}
	s.explainRest()
}

// tryCostly tries each value that may make a render large, in the richest spec.
func (s *searcher) tryCostly(limit int) {
	for _, c := range s.space.Costly() {
		if rich := s.seen.richest(); s.within(limit) && len(rich) > 0 {
			if t := s.try(input{row: rich[0].row.With(c)}); t.refusal != nil {
				s.try(input{row: s.space.Base().With(c)})
			}
			s.explainRest()
		}
	}
}
