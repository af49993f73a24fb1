package specgen

import (
	"iter"
	"math/rand/v2"
	"slices"
)

// Goal is a set of combinations that rows are to cover.
type Goal int

// The goals. A row that is made for one covers as much of the others as it can.
const (
	// Singles is every switch, bound and constant, and the ordinary values.
	Singles Goal = iota
	// Pairs is every toggle beside every toggle, default, bound and constant, and the last two beside their like.
	Pairs
	// Extras is the values that are tried once: odd characters, alternatives, numbers between the bounds.
	Extras
	// Hostile is every value that was made to break what takes it unchecked.
	Hostile
	// Rare is the values that seldom find what the others do not.
	Rare
	// Branches is the other pairs of those in Pairs, and every ordinary value beside every toggle
	// that the transform branches on.
	Branches
	// Triples is every three such toggles.
	Triples
	// AllPairs is every two values that are not hostile.
	AllPairs
	// never stands for no goal.
	never
)

// goalOfRole has the goal that wants a choice by itself.
var goalOfRole = [...]Goal{toggle: Singles, extreme: Singles, ordinary: Singles, extra: Extras, rare: Rare, hostile: Hostile, costly: never}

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
	// banned holds, under each of its choices, every set that no row may hold.
	banned map[*Choice][][]*Choice
	// needs holds what a choice is refused without.
	needs map[*Choice][]companion
	seeds []Row
	rows  int
}

// Plan starts a plan with nothing covered.
func (s *Space) Plan() *Plan {
	p := &Plan{
		space: s, random: rand.New(rand.NewPCG(1, 1)), covered: map[combination]int{},
		paired: make([]bool, len(s.Fields)), branching: make([]bool, len(s.Fields)),
		banned: map[*Choice][][]*Choice{}, needs: map[*Choice][]companion{},
	}
	for _, seed := range s.options.Seeds {
		p.seeds = append(p.seeds, s.Like(seed, 0))
	}
	// The work of planning grows with the square of these numbers, and no budget covers more.
	maxPaired, maxToggles := 48, 24
	if s.options.Deep {
		maxPaired, maxToggles = 128, 40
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
	for _, f := range fields[:min(maxPaired, len(fields))] {
		p.paired[f.index] = true
		for _, c := range f.Choices {
			if p.toggling(c) && len(p.toggles) < maxToggles {
				p.toggles = append(p.toggles, c)
			}
		}
	}
	return p
}

func (p *Plan) toggling(c *Choice) bool { return c.role == toggle && p.branching[c.Field.index] }

// goalOf returns the first goal that wants two choices in one row.
func (p *Plan) goalOf(a, b *Choice) Goal {
	if a.id == 0 || b.id == 0 || a.Field == b.Field {
		return never
	}
	if !p.paired[a.Field.index] || !p.paired[b.Field.index] {
		return never
	}
	switch most := max(a.role, b.role); {
	case most >= hostile:
		return never
	case most <= extreme && (isSwitch(a) || isSwitch(b)):
		return Pairs
	case a.role == extreme && b.role == extreme && a.Field.Schema.Type == b.Field.Schema.Type:
		return Pairs
	case most <= extreme || most == ordinary && (p.toggling(a) || p.toggling(b)):
		return Branches
	case p.space.options.Deep:
		return AllPairs
	}
	return never
}

// isSwitch tells the toggles from the mere default of a number or a text, which lies between its extremes.
func isSwitch(c *Choice) bool {
	f := c.Field
	isDefault := c.Kind == Absent && f.Default != nil && f.scalar()
	return c.role == toggle && (!isDefault || len(f.Schema.Enum) > 0 || f.Schema.Type == "boolean")
}

// combinations yields those among some choices, each with the goal that wants it.
// The slice is only good until the next.
func (p *Plan) combinations(choices []*Choice) iter.Seq2[Goal, []*Choice] {
	return func(yield func(Goal, []*Choice) bool) {
		var paired, toggles []*Choice
		for i, c := range choices {
			if !yield(goalOfRole[c.role], choices[i:i+1]) {
				return
			}
			if p.paired[c.Field.index] {
				paired = append(paired, c)
			}
			if slices.Contains(p.toggles, c) {
				toggles = append(toggles, c)
			}
		}
		set := make([]*Choice, 3)
		for i, a := range paired {
			for _, b := range paired[:i] {
				goal := p.goalOf(a, b)
				if goal != never && !yield(goal, append(set[:0], a, b)) {
					return
				}
			}
		}
		for i, a := range toggles {
			for j, b := range toggles[:i] {
				for _, c := range toggles[:j] {
					if !yield(Triples, append(set[:0], a, b, c)) {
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
		for wanting, target := range p.combinations(all) {
			if len(target) > 1 && slices.Contains(goalOfRole[:], goal) {
				return // the single choices come first
			}
			if wanting != goal || p.covered[combine(target...)] > 0 {
				continue
			}
			row := p.pack(target, goal)
			if row == nil {
				continue
			}
			p.Cover(row)
			if !yield(row) {
				return
			}
		}
	}
}

// Cover counts a row's combinations as tried.
func (p *Plan) Cover(row Row) { p.count(row, 1) }

// Uncover takes that back, for a row in which one thing may have hidden all others.
func (p *Plan) Uncover(row Row) { p.count(row, -1) }

func (p *Plan) count(row Row, by int) {
	for _, set := range p.combinations(row.Active()) {
		p.covered[combine(set...)] += by
	}
}
