package search

import (
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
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
	RuleUnreached  = "search/unreached"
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
	// PassedOn lists the fields whose type is imported, and whose value reaches an object unchanged.
	PassedOn []fieldpath.Path
}

type searcher struct {
	*simulate.Module
	// Judge runs every rule on a render, and earlier holds what they found before the search.
	Judge   func(*simulate.Render) []lint.Finding
	earlier []lint.Finding

	budget   *budget
	hints    *renderer.Hints
	space    *specgen.Space
	plan     *specgen.Plan
	contexts []context
	seeds    []seed
	known    *known
	// imported holds the fields whose type is a dependency's, outermost first.
	imported []*specgen.Field

	trials map[trialKey]*outcome
	inputs int
	// screens is set once the source's own schema has refused a spec. It is then asked before each render.
	screens bool
	// proven holds the choices that some sound render had.
	proven map[*specgen.Choice]bool
	// counts says, of the fields that were suspected of it, whether they count objects.
	counts map[*specgen.Field]bool
	// unexplained holds trials with a fault that may be new.
	unexplained []*trial
	found       map[finding.FaultID]*Found
	order       []*Found
	// passedOn holds the first fault within each imported type.
	passedOn   []passedOnFault
	seen       *sightings
	branches   *branches
	collisions *collisions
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
	reading := m.Renderer.Reading()
	s := &searcher{
		Module: m, Judge: judge, earlier: earlier, contexts: contexts, seeds: seeds,
		budget:   &budget{limits: limits, reading: reading},
		hints:    reading.Hints(),
		known:    newKnown(m, earlier),
		branches: newBranches(m),
		trials:   map[trialKey]*outcome{},
		proven:   map[*specgen.Choice]bool{},
		counts:   map[*specgen.Field]bool{},
		found:    map[finding.FaultID]*Found{},
	}
	s.space = s.surveyImported()
	s.imported = s.importedFields()
	s.plan = s.space.Plan()
	s.seen = newSightings(m, s.space)
	s.collisions = &collisions{hints: s.hints, proposed: map[proposal]bool{}, perField: map[*specgen.Field]int{}}
	s.keepSelecting(seeds)
	incomplete := s.run()
	found := s.merged()
	if m.XRD.IsWritten() {
		found = foldLoose(m.XRD, found)
	}
	return Result{Found: found, Inputs: s.inputs, Incomplete: incomplete, Keys: s.seen.fixedKeys, PassedOn: s.space.Sampled()}
}

// newSpace returns the values to try, with only a few for the fields at some paths.
func (s *searcher) newSpace(sampled []fieldpath.Path) *specgen.Space {
	options := specgen.Options{Hints: s.hints, Contexts: len(s.contexts), Sampled: sampled, Deep: s.Search() == lint.SearchDeep}
	for _, seed := range s.seeds {
		options.Seeds = append(options.Seeds, seed.spec)
	}
	return specgen.New(s.XRD.Spec, options)
}

// run spends the budget on what is likeliest to find something first. It returns what it left untried.
func (s *searcher) run() (incomplete string) {
	if !s.start() {
		if slices.ContainsFunc(s.order, func(found *Found) bool { return !found.withheld }) {
			return ""
		}
		return "no generated XR was both valid and rendered, so only the fixtures were checked"
	}
	b := s.budget
	s.cover(specgen.Singles, b.share(35))
	s.cover(specgen.Pairs, b.share(10))
	s.tryGuards(b.share(15))
	s.tryRichest()
	s.tryCollisions(b.share(8))
	s.cover(specgen.Extras, b.share(10))
	s.cover(specgen.Hostile, b.share(15))

	complete := s.cover(specgen.Singles, b.looking) && s.cover(specgen.Extras, b.looking) && s.cover(specgen.Hostile, b.looking)
	s.tryCostly(min(b.share(10), b.looking))
	complete = s.tryUnlisted() && complete

	s.cover(specgen.Pairs, b.spare)
	s.cover(specgen.Rare, b.spare)
	s.cover(specgen.Branches, b.spare)
	s.cover(specgen.Triples, b.spare)
	if s.Search() == lint.SearchDeep {
		s.cover(specgen.AllPairs, b.spare)
	}
	s.tryCollisions(b.spare)

	s.tryLimitsElsewhere()
	s.reportPassedOn()
	s.reportUnreached()
	if !complete {
		return "the limit on generated XRs was reached before every value of every field was tried"
	}
	return ""
}

// within reports whether the search may go on, up to a limit of work.
func (s *searcher) within(limit int) bool {
	return s.budget.looked < limit && s.budget.canExplain() && s.Run.Ctx.Err() == nil
}

// start tries the spec with only the required fields. If that is unsound it finds another to tell the rest from.
func (s *searcher) start() bool {
	least := s.try(input{row: s.space.Base()})
	if !s.sound(least) {
		var towards []specgen.Row
		for _, seed := range s.seeds {
			towards = append(towards, s.space.Like(seed.spec, seed.context))
		}
		s.space.Rebase(towards, func(row specgen.Row) bool { return s.sound(s.try(input{row: row})) })
	}
	s.plan.Cover(least.row)
	s.learn(least)
	return s.sound(s.try(input{row: s.space.Base()}))
}

// cover renders rows until a goal is covered or the limit is reached, and reports which.
func (s *searcher) cover(goal specgen.Goal, limit int) bool {
	var batch []input
	tryBatch := func() {
		for _, t := range s.tryAll(batch) {
			s.learn(t)
		}
		batch = nil
	}
	// Each pass makes up for the rows of the last that were spoilt.
	for planned := true; planned; {
		planned = false
		for row := range s.plan.Rows(goal) {
			if len(batch) == 0 && !s.within(limit) {
				s.plan.Uncover(row)
				return false
			}
			planned = true
			s.budget.spend(workOfPacking * len(row))
			batch = append(batch, input{row: row})
			if len(batch) == s.budget.batch {
				tryBatch()
			}
		}
		tryBatch()
	}
	return true
}

// learn reports what a planned row shows, and keeps later rows clear of what spoilt it.
func (s *searcher) learn(t *trial) {
	if !s.sound(t) {
		s.plan.Uncover(t.row)
	}
	if t.refusal != nil {
		s.learnRefusal(t)
	}
	for _, f := range t.faults {
		if s.spoils(f) {
			s.plan.Avoid(s.explain(t, f))
		}
	}
	s.explainRest()
}

// tryRichest gives odd names, and later reconciles, to the specs that render most.
func (s *searcher) tryRichest() {
	limit := s.budget.share(25)
	for i, rich := range s.seen.richest() {
		if i == 0 || s.within(limit) {
			s.tryNames(rich, i == 0)
			s.tryLife(rich)
		}
	}
	s.reportNeverReady()
}

// tryCostly tries each value that may make a render large, in the richest spec.
func (s *searcher) tryCostly(limit int) {
	rich := s.seen.richest()
	for _, c := range s.space.Costly() {
		if len(rich) == 0 || !s.within(limit) {
			return
		}
		if s.try(input{row: rich[0].row.With(c)}).refusal != nil {
			s.try(input{row: s.space.Base().With(c)})
		}
		s.explainRest()
	}
}
