package simulate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/renderer/loader"
)

// Index lists a tree's APIs by their names, so that one can be found without loading the others.
type Index []Named

// Named is an API with its names.
type Named struct {
	Target discover.Target
	Names  discover.Names
}

// Question asks for the APIs of a group, or of any if that is "", that have one of some names.
type Question struct {
	Group string
	Names []string
}

// Find answers a question.
func (index Index) Find(q Question) []discover.Target {
	var found []discover.Target
	for _, api := range index {
		if api.Names.Has(q.Group, q.Names...) {
			found = append(found, api.Target)
		}
	}
	return found
}

// NewIndex reads the names of the targets. It calls evaluate for those that do not spell them out.
func NewIndex(targets []discover.Target, evaluate func(discover.Target) discover.Names) Index {
	index := make(Index, len(targets))
	for i, target := range targets {
		names, spelled := loader.SpelledNames(target)
		if !spelled {
			names = evaluate(target)
		}
		index[i] = Named{Target: target, Names: names}
	}
	return index
}

func (r *Run) ownIndex() Index {
	targets, _ := discover.Under(r.Root) // what cannot be listed is reported if it is checked
	return NewIndex(targets, r.NamesOf)
}

// UseIndex gives the run the tree's index, where that has been made already.
func (r *Run) UseIndex(index Index) { r.index = func() Index { return index } }

// NamesOf loads an API for its names. They are empty where it has no XRD.
func (r *Run) NamesOf(target discover.Target) discover.Names { return r.Module(target).Names() }

// Named returns the tree's APIs that may be in a group, and have one of the names.
func (r *Run) Named(group string, names ...string) []discover.Target {
	q := Question{Group: group, Names: names}
	r.asked.Store(fmt.Sprint(q), q)
	return r.index().Find(q)
}

// Questions returns what the run has asked of its index, in a fixed order.
func (r *Run) Questions() []Question {
	var questions []Question
	for _, q := range r.asked.Range {
		questions = append(questions, q.(Question))
	}
	slices.SortFunc(questions, func(a, b Question) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return questions
}

// Siblings returns the tree's other APIs that may be in a group, and have one of the names.
func (m *Module) Siblings(group string, names ...string) []*loader.API {
	var siblings []*loader.API
	for _, target := range m.Run.Named(group, names...) {
		if target != m.Target {
			siblings = append(siblings, m.Run.Module(target).API)
		}
	}
	return siblings
}
