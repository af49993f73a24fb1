// Package invent makes up what the cluster reports of composed objects, so that an API can be
// rendered in states that no fixture shows. Built-in kinds get the status that their controller
// writes. Other kinds get what the API's source reads, typed by their CRD.
package invent

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
)

// Statuses makes up those of one XR's objects. It is not safe for concurrent use.
type Statuses struct {
	// Guesses holds the values that were made up for custom kinds.
	Guesses []string
	// GuessedType is set once a value was made up with no schema to give its type.
	GuessedType bool

	module *simulate.Module
	hints  *renderer.Hints
	// reads lists what the source reads of observed objects.
	reads []renderer.Read
}

// New returns the statuses for an API. They also have what other forms of it read.
func New(m *simulate.Module, hints *renderer.Hints, others ...renderer.Renderer) *Statuses {
	s := &Statuses{module: m, hints: hints, reads: m.Renderer.Reading().Reads(renderer.Observed)}
	for _, other := range others {
		s.reads = slices.Concat(s.reads, other.Reading().Reads(renderer.Observed))
	}
	return s
}

// IsGuess reports whether a value may be made up, or be made from one that is.
func (s *Statuses) IsGuess(value any) bool {
	text := fmt.Sprint(value)
	return slices.ContainsFunc(s.Guesses, func(guess string) bool {
		return text == guess || len(guess) > 4 && strings.Contains(text, guess)
	})
}

// MaxStages bounds a chain of resources that each wait for the one before.
const MaxStages = 6

// Mature renders an XR again with its objects healthy, until that adds no more. What r observes
// stands. It returns the last render that succeeds, and whether that is the last there would be.
func (s *Statuses) Mature(r *simulate.Render) (last *simulate.Render, isFinal bool) {
	readsStatus := len(s.module.Renderer.Reading().Reads(renderer.Status)) > 0
	// A value that passes through the XR's status takes a reconcile of its own.
	for range 2 * MaxStages {
		in := r.Input
		in.Required = nil
		in.Observed = map[string]renderer.Object{}
		maps.Copy(in.Observed, r.Input.Observed)
		for _, o := range r.Objects() {
			if !o.Held && in.Observed[o.Key] == nil {
				in.Observed[o.Key] = s.Healthy(o, Created(o))
			}
		}
		if readsStatus {
			in.Status = r.Result.Status
		}
		if len(in.Observed) == len(r.Input.Observed) && reflect.DeepEqual(in.Status, r.Input.Status) {
			return r, true
		}
		next := s.module.Reconcile(r.Origin, in, r.Cluster)
		if next.Err != nil {
			break
		}
		r = next
	}
	return r, false
}
