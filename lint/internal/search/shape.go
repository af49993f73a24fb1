package search

import (
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// supplyAbsent proposes a remedy for a field that the witness leaves out or empty, and whose presence would fix it.
func (w *witness) supplyAbsent() remedy {
	f := w.fault()
	clues := finding.LineAt(f.Place) + " " + f.Message
	tries := 4
	for _, c := range w.row.Active() {
		isLacking := c.Kind == specgen.Absent && c.Field.Default == nil || isEmpty(c)
		isSuspect := isLacking && !slices.Contains(w.culprits, c) && mentions(clues, c.Field.Name)
		if !isSuspect || c.Field.First() == nil || tries == 0 {
			continue
		}
		tries--
		if w.passes(w.row.With(c.Field.First())) {
			found := w.constrainShape(c)
			found.partner = c
			return found
		}
	}
	return remedy{}
}

// constrainShape proposes a remedy for a culprit that is absent, empty, null, repeated or an enum's value.
func (w *witness) constrainShape(c *specgen.Choice) remedy {
	f := c.Field
	isFilled := func(value any) bool { return fieldpath.Count(value) > 1 }
	switch {
	case (isEmpty(c) || c.Kind == specgen.Absent) && (f.First() == nil || !w.passes(w.row.With(f.First()))):
		return remedy{}
	case isEmpty(c) && len(f.Schema.Properties) > 0:
		return narrowingToWhatWorks(f)
	case isEmpty(c) && f.Schema.Type == "object":
		return narrowing(f, renderer.MinProperties, 1, isFilled)
	case isEmpty(c):
		return narrowing(f, renderer.MinItems, 1, isFilled)
	case c.Kind == specgen.Absent && f.Default == nil:
		return w.supplying(c)
	case c.Kind == specgen.Null:
		return narrowing(f, renderer.Exclude, "null", nil)
	case c.Kind == specgen.Repeated && c.Shared != nil && !w.mayKeyBy(f, c.Shared):
		return handling(f)
	case c.Kind == specgen.Repeated && c.Shared != nil:
		return narrowing(f, renderer.UniqueBy, c.Shared.Name, distinctBy(fieldpath.New(c.Shared.Name)))
	case c.Kind == specgen.Repeated:
		return narrowing(f, renderer.UniqueItems, "", distinctBy(nil))
	case c.Kind == specgen.Literal && f.Schema.Type != "boolean" && c.Value != nil:
		return remedy{Remedy: renderer.Remedy{Kind: renderer.HandleValue, Field: f.String(), Value: jsontext.Compact(c.Value)}}
	}
	return remedy{}
}

// supplying proposes to require a field that is left out, unless some XR works without it.
func (w *witness) supplying(absent *specgen.Choice) remedy {
	if w.worksWithout(absent) {
		return narrowing(absent.Field, renderer.HandleAbsent, "", nil)
	}
	return narrowing(absent.Field, renderer.Require, "", nil)
}

// mayKeyBy reports whether a field of its items can become a list's key. The API server wants it in every
// item, and takes a second key to mean that the pair is unique.
func (w *witness) mayKeyBy(list, key *specgen.Field) bool {
	isAlwaysSet := !key.Optional() || key.Default != nil
	isKeyedOtherwise := slices.ContainsFunc(w.order, func(found *Found) bool {
		return found.remedy.Kind == renderer.UniqueBy && found.remedy.field == list && found.remedy.Value != key.Name
	})
	return isAlwaysSet && len(list.Schema.XListMapKeys) == 0 && !isKeyedOtherwise
}

// worksWithout reports whether a fixture, or an input that passed, leaves out the field of an absent choice.
func (w *witness) worksWithout(absent *specgen.Choice) bool {
	f := absent.Field
	return w.proven[absent] || slices.ContainsFunc(w.seeds, func(seed seed) bool {
		return len(f.ValuesIn(seed.spec)) < len(f.Parent.ValuesIn(seed.spec))
	})
}

// distinctBy returns the test that the items of a list differ in what a path leads to.
func distinctBy(path fieldpath.Path) func(any) bool {
	return func(list any) bool {
		items, _ := list.([]any)
		seen := map[string]bool{}
		for _, item := range items {
			value, _ := path.Get(item)
			seen[jsontext.Compact(value)] = true
		}
		return len(seen) == len(items)
	}
}

func (w *witness) narrowCount(c *specgen.Choice) remedy {
	sized := func(n int64) *specgen.Choice {
		return &specgen.Choice{Field: c.Field, Kind: specgen.Items, Count: int(n), Free: c.Free}
	}
	// Items that clash may do so in a shorter list too.
	if w.fault().Constraint.Kind == renderer.Exclude || !w.passes(w.row.With(sized(1))) {
		return remedy{}
	}
	good, bad := bisect(1, int64(c.Count), nil, func(n int64) bool { return w.shows(w.row.With(sized(n))) })
	w.replace(sized(bad))
	fits := func(value any) bool { return int64(reflect.ValueOf(value).Len()) <= good }
	switch {
	case good == 1:
		return remedy{} // a collection is meant to hold more than one
	case c.Field.IsMap():
		return narrowing(c.Field, renderer.MaxProperties, good, fits)
	}
	return narrowing(c.Field, renderer.MaxItems, good, fits)
}
