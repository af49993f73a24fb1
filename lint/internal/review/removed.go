package review

import (
	"slices"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/renderer/loader"
)

// Removal is a module that only the base has. Its places are where it stood in the work tree.
type Removal struct {
	discover.Target
	Name string
	// Kind is like App.example.com, or "" if the module was broken.
	Kind  string
	Place source.Place
	// OnlyComposition is set where a Composition goes, and no XRD with it.
	OnlyComposition bool
	// Hidden is set where the head still has the Composition, at Place, in a form or a folder that is not checked.
	Hidden bool
	// Acknowledged says why the removal is intended, or is "".
	Acknowledged string
}

// MayRemove reports whether Removed could find anything. It evaluates nothing.
func (b *Base) MayRemove(pairs []Pair) bool {
	return len(b.unaccounted(pairs)) > 0 || len(b.goneCompositions()) > 0
}

// unaccounted returns the base's modules under the run's paths that no reviewed module has taken over.
func (b *Base) unaccounted(pairs []Pair) []discover.Target {
	if b.repo == nil {
		return nil
	}
	b.adopt(pairs)
	named := naming(b.head.Options.Paths...)
	return slices.DeleteFunc(slices.Clone(b.earlier), func(t discover.Target) bool { return !named(b.inHead(t)) || b.accountedFor(t) })
}

// Removed returns the modules under the run's paths that the change deletes, given the pairs of all that were reviewed.
func (b *Base) Removed(pairs []Pair) (removed []Removal) {
	if b.repo == nil {
		return b.removedCompositions()
	}
	lost := b.unaccounted(pairs)
	for _, t := range b.arrivals() { // it may have moved to where nothing is checked
		if !slices.Contains(b.Targets, t) {
			_ = b.guard(t.Dir, func() { b.pair(b.head.Module(t)) }) // one that runs away claims nothing
		}
	}
	for _, t := range slices.DeleteFunc(lost, b.accountedFor) {
		r := Removal{Target: b.inHead(t), Name: discover.ModulePath(t.Dir), Acknowledged: b.Accepted()}
		r.Place = loader.Top(t)
		if m, err := b.load(t); err == nil {
			r.Name = m.Name
			r.Kind = m.XRD.API.Kind + "." + m.XRD.API.Group
			r.Place = m.XRD.APIPlace(nil).Or(r.Place)
		}
		r.Place.File = rebase(r.Place.File, b.run.Root, b.head.Root)
		removed = append(removed, r)
	}
	return append(removed, b.removedCompositions()...)
}

// accountedFor reports whether a module of the base has a successor, or is still in its place.
func (b *Base) accountedFor(t discover.Target) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, earlier := range b.paired {
		if earlier == t {
			return true
		}
	}
	_, displaced := b.paired[b.inHead(t)]
	return !displaced && b.remains(t)
}

// goneCompositions returns those under the run's paths that no module of another format has taken over.
func (b *Base) goneCompositions() []Gone {
	named := naming(b.head.Options.Paths...)
	return slices.DeleteFunc(slices.Clone(b.lineage.Gone), func(gone Gone) bool {
		return b.takenOver(gone.Target) || b.repo != nil && !named(b.inHead(gone.Target))
	})
}

// takenOver reports whether a module of another format now has the XRD of one of the base's Compositions.
func (b *Base) takenOver(gone discover.Target) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for head, earlier := range b.paired {
		if !isComposition(head) && isComposition(earlier) && earlier.Sources().Kind == gone.Sources().Kind {
			return true
		}
	}
	return false
}

// removedCompositions reports an XRD once, however many Compositions go with it.
func (b *Base) removedCompositions() []Removal {
	var removed []Removal
	for _, gone := range b.goneCompositions() {
		r := Removal{Target: b.inHead(gone.Target), Name: gone.Target.Object, Kind: gone.Target.Sources().Kind.String(), Acknowledged: b.Accepted()}
		r.Place = loader.Top(gone.Target)
		r.OnlyComposition = gone.KeepsXRD || gone.Target.Sources().XRD == nil
		if m, err := b.load(gone.Target); err == nil {
			r.Place = m.Top
			if !r.OnlyComposition {
				r.Place = m.XRD.APIPlace(nil)
			}
		}
		r.Place.File = rebase(r.Place.File, b.run.Root, b.head.Root)
		if at, found := b.hiddenAt(gone.Target); found {
			r.Place = at
			r.Hidden = true
		}
		if !slices.ContainsFunc(removed, func(other Removal) bool { return other.Place == r.Place }) {
			removed = append(removed, r)
		}
	}
	return removed
}
