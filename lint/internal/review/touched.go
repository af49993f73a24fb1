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
