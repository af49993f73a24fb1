package specgen

import (
	"iter"
	"math/rand/v2"
	"slices"
)

// Goal is a set of combinations that rows are to cover.
type Goal int

// The goals, from the most telling to the least.
const (
	// Singles is every value that is neither hostile nor costly.
	Singles Goal = iota
	// Pairs is every toggle beside every toggle, bound and constant, and those beside their like.
	Pairs
	// Branches is the other pairs of these, and every ordinary value beside every toggle
	// that the transform branches on.
	Branches
	// Triples is every three such toggles.
	Triples
	// Hostile is every value that was made to break what takes it unchecked.
	Hostile
	// AllPairs is every two values that Singles has.
	AllPairs
)

// combination holds the IDs of up to three choices in order, and then zeros.
type combination [3]int32

func combine(choices ...*Choice) (key combination) {
	for i, c := range choices {
		key[i] = int32(c.id)
	}
	slices.Sort(key[:len(choices)])
	return key
}

// Plan packs combinations into few rows, and steers around those that it is told to avoid.
type Plan struct {
	space  *Space
	random *rand.Rand
	// covered counts the rows that hold a combination.
	covered map[combination]int
	// paired marks the fields that are combined with others, and branching those that toggle a branch.
	paired, branching []bool
	toggles           []*Choice
	banned            map[*Choice][][]*Choice
	needs             map[*Choice]*Choice
	served            map[*Choice]int
	seeds             []Row
	rows              int
}

// Plan starts a plan with nothing covered.
func (s *Space) Plan() *Plan {
	p := &Plan{
		space: s, random: rand.New(rand.NewPCG(1, 1)), covered: map[combination]int{},
		paired: make([]bool, len(s.Fields)), branching: make([]bool, len(s.Fields)),
		banned: map[*Choice][][]*Choice{}, needs: map[*Choice]*Choice{}, served: map[*Choice]int{},
	}
	for _, seed := range s.options.Seeds {
		p.seeds = append(p.seeds, s.Like(seed, 0))
	}
	// The work of planning grows with the square of these numbers, and no budget covers more.
	mostPaired, mostToggles := 48, 24
	if s.options.Deep {
		mostPaired, mostToggles = 128, 40
	}
	fields := slices.DeleteFunc(slices.Clone(s.Fields), func(f *Field) bool { return len(f.Choices) < 2 })
	for _, f := range fields {
		// A boolean that is only passed on still decides something for the API server.
		p.branching[f.index] = f.index == 0 || f.Schema.Type == "boolean" || s.options.Hints == nil || s.options.Hints.Of(f.Name).Branches
	}
	rank := func(f *Field) int {
		if p.branching[f.index] {
			return len(f.Path)
		}
		return len(f.Path) + len(s.Fields)
	}
	slices.SortStableFunc(fields, func(a, b *Field) int { return rank(a) - rank(b) })
	for _, f := range fields[:min(mostPaired, len(fields))] {
		p.paired[f.index] = true
		for _, c := range f.Choices {
			if p.toggling(c) && len(p.toggles) < mostToggles {
				p.toggles = append(p.toggles, c)
			}
		}
	}
	return p
}

func (p *Plan) toggling(c *Choice) bool { return c.role == toggle && p.branching[c.Field.index] }

// goalOf returns the first goal that wants two choices in one row.
func (p *Plan) goalOf(a, b *Choice) (Goal, bool) {
	switch most := max(a.role, b.role); {
	case a.id == 0 || b.id == 0 || a.Field == b.Field || !p.paired[a.Field.index] || !p.paired[b.Field.index] || most >= hostile:
		return 0, false
	case most == toggle || most == extreme && (a.role == toggle || b.role == toggle || a.Field.Schema.Type == b.Field.Schema.Type):
		return Pairs, true
	case most == extreme || most == ordinary && (p.toggling(a) || p.toggling(b)):
		return Branches, true
	}
	return AllPairs, p.space.options.Deep
}

// wanted yields the combinations of a goal, among some choices.
func (p *Plan) wanted(goal Goal, choices []*Choice) iter.Seq[[]*Choice] {
	return func(yield func([]*Choice) bool) {
		if goal == Singles || goal == Hostile {
			for _, c := range choices {
				if (c.role == hostile) == (goal == Hostile) && c.role != costly && !yield([]*Choice{c}) {
					return
				}
			}
			return
		}
		choices := slices.DeleteFunc(slices.Clone(choices), func(c *Choice) bool {
			return !p.paired[c.Field.index] || goal == Triples && !slices.Contains(p.toggles, c)
		})
		for i, a := range choices {
			for j, b := range choices[:i] {
				if first, ok := p.goalOf(a, b); ok && first == goal && !yield([]*Choice{a, b}) {
					return
				}
				for k := 0; goal == Triples && k < j; k++ {
					if !yield([]*Choice{a, b, choices[k]}) {
						return
					}
				}
			}
		}
	}
}

// Rows yields rows until the goal is covered, as far as it can be. Each counts as covered at once.
// After Uncover, a further call yields the rows that make up for it.
func (p *Plan) Rows(goal Goal) iter.Seq[Row] {
	var all []*Choice
	for _, f := range p.space.Fields {
		all = append(all, f.Choices...)
	}
	return func(yield func(Row) bool) {
		for target := range p.wanted(goal, all) {
			if p.covered[combine(target...)] > 0 {
				continue
			}
			if row := p.pack(target, goal == Hostile); row != nil {
				if p.Cover(row); !yield(row) {
					return
				}
			}
		}
	}
}

// Cover counts a row's combinations as tried.
func (p *Plan) Cover(row Row) { p.count(row, 1) }

// Uncover takes that back, for a row in which one thing may have hidden all others.
func (p *Plan) Uncover(row Row) { p.count(row, -1) }

func (p *Plan) count(row Row, by int) {
	active := row.Active()
	for goal := range AllPairs + 1 {
		for target := range p.wanted(goal, active) {
			p.covered[combine(target...)] += by
		}
	}
}

// Avoid keeps later rows from holding all of the choices at once.
func (p *Plan) Avoid(choices []*Choice) {
	for _, c := range choices {
		p.banned[c] = append(p.banned[c], choices)
	}
}

// Refuse is Avoid for choices that a rule refuses. One that is refused only for want of another,
// as a switch for want of its setting, is given that companion from now on. Companions are
// looked for among the fields that related accepts, and asked of accepted.
func (p *Plan) Refuse(choices []*Choice, related func(*Field) bool, accepted func(Row) bool) {
	const mostTries = 6
	if len(choices) == 1 && p.needs[choices[0]] == nil {
		c, tries := choices[0], 0
		for _, f := range p.space.Fields[1:] {
			// What served another value of the same field is the best guess.
			for _, other := range slices.SortedStableFunc(slices.Values(f.Choices), func(a, b *Choice) int { return p.served[b] - p.served[a] }) {
				if f == c.Field || c.Field.Below(f) || other.role > extreme || other == p.space.base.Of(f) || tries == mostTries || !related(f) {
					continue
				}
				if tries++; accepted(p.space.base.With(c, other)) {
					p.needs[c] = other
					p.served[other]++
					return
				}
			}
		}
	}
	p.Avoid(choices)
}
