package locate

import (
	"sync"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// stop is a value on a path, and the step that leads to it.
type stop struct {
	step  fieldpath.Step
	value cue.Value
	// setters is costly, since CUE evaluates each declaration again.
	setters func() []setter
}

// setter is a declaration of the author's, or a library's reference to such ones.
type setter struct {
	part     cue.Value
	borrowed bool
	passedOn []setter
}

// outerStops is how many values at the start of a path are only asked if nothing below them is the
// author's. They are the largest, and so the costliest to take apart.
const outerStops = 2

// Find returns the author's own line that set the value at path below v, or the nearest
// one around it.
func (l *Locator) Find(v cue.Value, path fieldpath.Path) Spot {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.trail) == 0 || l.trail[0].value != v {
		l.trail = []stop{l.stopAt(fieldpath.Step{}, v)}
	}
	spot := l.descend(path, outerStops)
	if spot.Node == nil {
		spot = l.descend(path, 0)
	}
	return spot
}

// descend follows a path, and returns the last line that is the author's from a depth on.
func (l *Locator) descend(path fieldpath.Path, from int) Spot {
	var spot Spot
	for i := 0; ; i++ {
		var node ast.Node
		borrowed := false
		if i >= from {
			node, borrowed = best(l.trail[i].setters(), path[i:])
		}
		if node != nil {
			spot = Spot{Node: node, Exact: i == len(path) || borrowed, Depth: i}
		}
		if i == len(path) || borrowed || !l.enter(i, path[i]) {
			return spot
		}
	}
}

func (l *Locator) stopAt(step fieldpath.Step, v cue.Value) stop {
	return stop{step: step, value: v, setters: sync.OnceValue(func() []setter { return l.setters(v, 0) })}
}

// enter makes the trail go on from its stop at depth by step, if there is a value.
func (l *Locator) enter(depth int, step fieldpath.Step) bool {
	if depth+1 < len(l.trail) && l.trail[depth+1].step == step {
		return true
	}
	v := l.trail[depth].value
	if chosen, ok := v.Default(); ok {
		v = chosen
	}
	v = l.step(v, step)
	if !v.Exists() {
		return false
	}
	l.trail = append(l.trail[:depth+1], l.stopAt(step, v))
	return true
}

const maxHops = 8

func (l *Locator) setters(v cue.Value, hops int) []setter {
	var all []setter
	for _, part := range declarations(v) {
		root, reference := part.ReferencePath()
		s := setter{part: part, borrowed: root.Exists() && l.Borrowed != nil && l.Borrowed(reference)}
		if !l.Own(Node(part.Source()).File) {
			// A library passes on what the author gave it.
			if !root.Exists() || s.borrowed || hops == maxHops {
				continue
			}
			s.passedOn = l.setters(root.LookupPath(reference), hops+1)
			if s.passedOn == nil {
				continue
			}
		}
		all = append(all, s)
	}
	return all
}

// best picks the setter that says most: a value over a constraint, and one that holds the
// rest of the path over one that does not.
func best(setters []setter, rest fieldpath.Path) (chosen ast.Node, borrowed bool) {
	bestScore := 0
	for _, s := range setters {
		node := s.part.Source()
		isBorrowed := s.borrowed
		score := 1
		if s.passedOn != nil {
			node, isBorrowed = best(s.passedOn, rest)
		}
		if field, ok := node.(*ast.Field); !ok || !isConstraint(field) {
			score += 2
		}
		if s.part.IsConcrete() {
			score += 2
		}
		holdsRest := len(rest) > 0 && Step(s.part, rest[0]).Exists()
		if holdsRest {
			score++
		}
		if score > bestScore {
			chosen = node
			bestScore = score
			borrowed = isBorrowed && holdsRest
		}
	}
	return chosen, borrowed
}

func isConstraint(field *ast.Field) bool {
	_, isPattern := field.Label.(*ast.ListLit)
	return isPattern || field.Constraint.String() == "?" || field.Constraint.String() == "!"
}
