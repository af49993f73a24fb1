package specgen

import "slices"

// draft is a row in the making. Fields that have no choice yet are nil.
type draft struct {
	plan   *Plan
	row    Row
	placed []*Choice
	// pairs and toggles hold the placed choices that count for combinations.
	pairs, toggles []*Choice
	// goal is what the row is made for.
	goal Goal
	like Row
}

// pack returns a row that holds the target and as much else as it can, or nil if none holds it.
func (p *Plan) pack(target []*Choice, goal Goal) Row {
	d := &draft{plan: p, row: make(Row, len(p.space.Fields)), goal: goal}
	// A parent comes first, or its child would choose for it.
	for _, c := range slices.SortedFunc(slices.Values(target), func(a, b *Choice) int { return a.id - b.id }) {
		if !d.place(c) {
			return nil
		}
	}
	p.rows++
	if len(p.seeds) > 0 && p.rows%2 == 0 {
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
	if p.Avoids(d.row) {
		return nil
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
	placed := len(d.placed)
	pairs := len(d.pairs)
	toggles := len(d.toggles)
	if (c.Field.Parent == nil || d.open(c.Field.Parent)) && d.row.Of(c.Field) == nil && !d.banned(c) {
		d.row[c.Field.index] = c
		d.placed = append(d.placed, c)
		if d.plan.paired[c.Field.index] {
			d.pairs = append(d.pairs, c)
		}
		if slices.Contains(d.plan.toggles, c) {
			d.toggles = append(d.toggles, c)
		}
		if d.accompany(c) {
			return true
		}
	}
	for _, undone := range d.placed[placed:] {
		d.row[undone.Field.index] = nil
	}
	d.placed = d.placed[:placed]
	d.pairs = d.pairs[:pairs]
	d.toggles = d.toggles[:toggles]
	return false
}

// accompany places the companions that a choice needs.
func (d *draft) accompany(c *Choice) bool {
	for _, need := range d.plan.needs[c] {
		chosen := d.row.Of(need.Field)
		if chosen != nil && !need.metBy(chosen) || chosen == nil && !d.place(need.Choice) {
			return false
		}
	}
	return true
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
		d.fill(f.Parent)
		if d.row.Of(f.Parent) == nil || !d.row.Of(f.Parent).opens() {
			return
		}
	}
	if d.row.Of(f) != nil {
		return
	}
	for _, c := range d.ranked(f) {
		if d.place(c) {
			break
		}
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
		isWantedHostile := c.role == hostile && d.goal == Hostile && untried
		if c.role < hostile || c == d.plan.space.base.Of(f) || isWantedHostile {
			const tieBreaks = 8
			gains[c] = tieBreaks*d.gain(c) + d.plan.random.IntN(tieBreaks/2)
			choices = append(choices, c)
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
var worth = [...]int{Singles: 1000, Pairs: 24, Extras: 60, Hostile: 2000, Rare: 6, Branches: 2, Triples: 1, AllPairs: 1, never: 0}

// worth makes the row's own goal count at least as much as a pair.
func (d *draft) worth(goal Goal) int {
	if goal == d.goal {
		return max(worth[goal], worth[Pairs])
	}
	return worth[goal]
}

func (d *draft) gain(c *Choice) (gain int) {
	p := d.plan
	if p.covered[combine(c)] == 0 {
		gain += d.worth(goalOfRole[c.role])
	}
	if !p.paired[c.Field.index] {
		return gain
	}
	for _, other := range d.pairs {
		goal := p.goalOf(c, other)
		if goal != never && p.covered[combine(c, other)] == 0 {
			gain += d.worth(goal)
		}
	}
	if slices.Contains(p.toggles, c) {
		for i, a := range d.toggles {
			for _, b := range d.toggles[:i] {
				if p.covered[combine(a, b, c)] == 0 {
					gain += d.worth(Triples)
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
			if (c.role < hostile || c.role == hostile && d.goal == Hostile) && len(d.plan.banned[c]) == 0 {
				best = max(best, d.gain(c))
			}
		}
		gain += best + d.gainWithin(child)
	}
	return gain
}
