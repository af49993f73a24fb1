package lifecycle

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/invent"
)

// Moment is one reconcile in the life of an XR.
type Moment struct {
	// When is a clause such as "once its objects are ready".
	When   string
	Render *simulate.Render
}

// Moments returns the reconciles that follow a first one, for another form of the API to be given
// the same inputs. The statuses have what either form reads. With singly, each object also stops
// being ready on its own, and goes missing.
func Moments(first *simulate.Render, other renderer.Renderer, singly bool) []Moment {
	hints := first.Module.Renderer.Reading().Hints(other)
	l := newLife(Simulation{Module: first.Module, Hints: hints}, first, other)
	var moments []Moment
	visit := func(when string, seen observed) *simulate.Render {
		r := l.render(seen)
		moments = append(moments, Moment{When: when, Render: r})
		return r
	}

	healthy := observed{}
	last := first
	for range invent.MaxStages {
		created := l.withCreated(last, healthy)
		if len(created) == len(healthy) {
			break
		}
		visit("once its objects exist but have no status", created)
		for key, object := range created {
			if healthy[key] == nil {
				healthy[key] = withDistinctGuesses(key, l.statuses.Healthy(l.objects[key], object))
			}
		}
		last = visit("once its objects are ready", healthy)
	}

	unready := observed{}
	for key, object := range healthy {
		if unwell := l.statuses.Unready(l.objects[key], object); unwell != nil {
			unready[key] = unwell
		}
	}
	if len(unready) > 0 {
		seen := maps.Clone(healthy)
		maps.Copy(seen, unready)
		visit("when its objects stop being ready", seen)
	}
	if !singly || len(healthy) < 2 {
		return moments
	}
	for _, key := range slices.Sorted(maps.Keys(healthy))[:min(len(healthy), maxSingled)] {
		seen := maps.Clone(healthy)
		if unready[key] != nil {
			seen[key] = unready[key]
			visit(fmt.Sprintf("when %q stops being ready", key), seen)
		}
		delete(seen, key)
		visit(fmt.Sprintf("when %q is missing", key), seen)
	}
	return moments
}

// withDistinctGuesses gives each made-up text of a status a value of its own, so that reading the wrong one shows.
func withDistinctGuesses(key string, object renderer.Object) renderer.Object {
	fieldpath.Walk(object["status"], func(_ fieldpath.Path, value any) bool {
		fields, _ := value.(renderer.Object)
		for name, field := range fields {
			if field == invent.Text {
				fields[name] = strings.ToLower(key + "-" + name)
			}
		}
		return true
	})
	return object
}
