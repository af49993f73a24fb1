package generate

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
		p.branching[f.index] = f.index == 0 || f.Schema.Type == "boolean" || s.options.Hints == nil || s.options.Hints.of(f.Name).branches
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

// Costly returns the choices that may make a render large. Rows never hold them.
func (s *Space) Costly() []*Choice {
	var found []*Choice
	for _, f := range s.Fields {
		for _, c := range f.Choices {
			if c.role == costly {
				found = append(found, c)
			}
		}
	}
	return found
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

// draft is a row in the making. Fields that have no choice yet are nil.
type draft struct {
	plan   *Plan
	row    Row
	placed []*Choice
	// pairs and toggles hold the placed choices that count for combinations.
	pairs, toggles []*Choice
	hostile        bool
	like           Row
}

// pack returns a row that holds the target and as much else as it can, or nil if none holds it.
func (p *Plan) pack(target []*Choice, hostile bool) Row {
	d := &draft{plan: p, row: make(Row, len(p.space.Fields)), hostile: hostile}
	// A parent comes first, or its child would choose for it.
	for _, c := range slices.SortedFunc(slices.Values(target), func(a, b *Choice) int { return a.id - b.id }) {
		if !d.place(c) {
			return nil
		}
	}
	if p.rows++; len(p.seeds) > 0 && p.rows%2 == 0 {
		d.like = p.seeds[p.rows/2%len(p.seeds)]
	}
	for _, i := range p.random.Perm(len(d.row)) {
		d.fill(p.space.Fields[i])
	}
	for i, c := range d.row {
		if c == nil {
			d.row[i] = p.space.base[i]
		}
	}
	return d.row
}

func (d *draft) banned(c *Choice) bool {
	return slices.ContainsFunc(d.plan.banned[c], func(set []*Choice) bool {
		return !slices.ContainsFunc(set, func(other *Choice) bool { return other != c && d.row.Of(other.Field) != other })
	})
}

// place adds a choice with all that it needs, or changes nothing.
func (d *draft) place(c *Choice) bool {
	if chosen := d.row.Of(c.Field); chosen != nil {
		return chosen == c
	}
	placed, pairs, toggles := len(d.placed), len(d.pairs), len(d.toggles)
	if (c.Field.Parent == nil || d.open(c.Field.Parent)) && d.row.Of(c.Field) == nil && !d.banned(c) {
		d.row[c.Field.index], d.placed = c, append(d.placed, c)
		if d.plan.paired[c.Field.index] {
			d.pairs = append(d.pairs, c)
		}
		if slices.Contains(d.plan.toggles, c) {
			d.toggles = append(d.toggles, c)
		}
		if companion := d.plan.needs[c]; companion == nil || d.place(companion) {
			return true
		}
	}
	for _, undone := range d.placed[placed:] {
		d.row[undone.Field.index] = nil
	}
	d.placed, d.pairs, d.toggles = d.placed[:placed], d.pairs[:pairs], d.toggles[:toggles]
	return false
}

// open makes sure that the fields below one have values.
func (d *draft) open(f *Field) bool {
	if chosen := d.row.Of(f); chosen != nil {
		return chosen.opens()
	}
	return slices.ContainsFunc(d.ranked(f), func(c *Choice) bool { return c.opens() && d.place(c) })
}

func (d *draft) fill(f *Field) {
	if f.Parent != nil {
		if d.fill(f.Parent); d.row.Of(f.Parent) == nil || !d.row.Of(f.Parent).opens() {
			return
		}
	}
	if d.row.Of(f) == nil {
		_ = slices.ContainsFunc(d.ranked(f), d.place)
	}
}

// ranked returns a field's choices, the one that covers most first.
func (d *draft) ranked(f *Field) []*Choice {
	gains := map[*Choice]int{}
	var choices []*Choice
	within := 0
	if len(f.Choices) > 1 {
		within = d.gainWithin(f)
	}
	for _, c := range f.Choices {
		untried := d.plan.covered[combine(c)] == 0
		if c.role < hostile || c == d.plan.space.base.Of(f) || c.role == hostile && d.hostile && untried {
			const tieBreaks = 8
			gains[c], choices = tieBreaks*d.gain(c)+d.plan.random.IntN(tieBreaks/2), append(choices, c)
			if c.opens() {
				gains[c] += tieBreaks * within
			}
			if d.like != nil && d.like.Of(f) == c {
				gains[c] += tieBreaks / 2
			}
		}
	}
	slices.SortStableFunc(choices, func(a, b *Choice) int { return gains[b] - gains[a] })
	return choices
}

// worth is what covering one combination of a goal counts for.
var worth = [...]int{Singles: 1000, Pairs: 12, Branches: 4, Triples: 1, Hostile: 1000, AllPairs: 1}

func (d *draft) gain(c *Choice) (gain int) {
	p := d.plan
	if p.covered[combine(c)] == 0 {
		gain += worth[Singles]
	}
	for _, other := range d.pairs {
		if goal, ok := p.goalOf(c, other); ok && p.covered[combine(c, other)] == 0 {
			gain += worth[goal]
		}
	}
	if slices.Contains(p.toggles, c) {
		for i, a := range d.toggles {
			for _, b := range d.toggles[:i] {
				if p.covered[combine(a, b, c)] == 0 {
					gain += worth[Triples]
				}
			}
		}
	}
	return gain
}

// gainWithin estimates what the fields below one can cover, once it is present.
func (d *draft) gainWithin(f *Field) (gain int) {
	for _, child := range append(slices.Clip(f.properties), f.key, f.member) {
		if child == nil {
			continue
		}
		best := 0
		for _, c := range child.Choices {
			if (c.role < hostile || c.role == hostile && d.hostile) && len(d.plan.banned[c]) == 0 {
				best = max(best, d.gain(c))
			}
		}
		gain += best + d.gainWithin(child)
	}
	return gain
}
