package review

import (
	"slices"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/affected"
)

// differs reports whether the module may be another than it was. Only then is it reviewed.
func (b *Base) differs(t discover.Target) bool {
	return b.repo == nil || b.changed.Alters(t) || b.lostSource(t) || b.takesOver(t)
}

// touched returns the targets whose verdict the change may alter.
func (b *Base) touched() []discover.Target {
	if b.run == nil {
		return nil // nothing has changed
	}
	b.changed.Before = func(file string) []byte {
		text, _ := source.ReadText(rebase(file, b.head.Root, b.run.Root)) // the base may lack it
		return text
	}
	for _, t := range b.earlier {
		if !b.remains(t) || b.differs(b.inHead(t)) {
			b.changed.Earlier = append(b.changed.Earlier, simulate.Named{Target: b.inHead(t), Names: affected.NamesOf(t)})
		}
	}
	tree, _ := discover.Under(b.head.Root) // what cannot be listed is reported if it is checked
	selected := b.changed.Select(b.Targets, tree)
	return slices.DeleteFunc(slices.Clone(b.Targets), func(t discover.Target) bool {
		return !slices.Contains(selected, t) && !b.lostSource(t) && !b.lostSibling(t) && !b.takesOver(t)
	})
}

// arrivals returns the modules that differ, wherever in the tree they are.
func (b *Base) arrivals() []discover.Target {
	all, _ := discover.Under(b.head.Root) // what cannot be listed is reported if it is checked
	return slices.DeleteFunc(all, func(t discover.Target) bool { return !b.differs(t) })
}

// lostSource reports whether the change touches a file that a Composition was loaded from. The head
// does not know of one that is deleted.
func (b *Base) lostSource(head discover.Target) bool {
	earlier, found := b.lineage.earlierOf(head)
	if !found {
		return false
	}
	return slices.ContainsFunc(b.inHead(earlier).Sources().Files(), b.changed.Has)
}

// lostSibling reports whether the change removes another Composition of a target's kind, which an example may select.
func (b *Base) lostSibling(head discover.Target) bool {
	return isComposition(head) && slices.ContainsFunc(b.lineage.Gone, func(gone Gone) bool {
		return gone.Target.Sources().Kind == head.Sources().Kind
	})
}

// takesOver reports whether a module is left alone with an API whose last Composition the change removes.
// The module may be older than the change, and still takes the Composition's XRs only now.
func (b *Base) takesOver(head discover.Target) bool {
	return !isComposition(head) && slices.ContainsFunc(b.lineage.Gone, func(gone Gone) bool {
		kind := gone.Target.Sources().Kind
		return gone.Last && affected.NamesOf(head).Has(kind.Group, kind.Kind)
	})
}

// Touched returns the targets whose findings the change may alter.
func (b *Base) Touched() []discover.Target {
	if b.head.Options.Changed {
		return b.Targets // Open has left the others out
	}
	return b.touched()
}
