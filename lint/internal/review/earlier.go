package review

import (
	"path/filepath"
	"slices"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
)

// Earlier returns a target's place in the copy of the base, given what reviews have paired it with.
func (b *Base) Earlier(head discover.Target, pairs []Pair) (earlier discover.Target, found bool) {
	i := slices.IndexFunc(pairs, func(pair Pair) bool { return pair.Head == head })
	if i < 0 {
		return b.inBase(head), true // it has not changed itself
	}
	if pairs[i].Earlier.Dir == "" {
		return discover.Target{}, false
	}
	return b.inBase(pairs[i].Earlier), true
}

// Complete adds to the copy of the base what a whole check needs beyond a review: the earlier forms
// of the files that the head's check has read. With no record of those, it copies the whole revision.
func (b *Base) Complete(head source.Record, targets []discover.Target) error {
	var wanted []string
	for _, answer := range head.Answers {
		isFile := answer.Kind == source.Content || answer.Kind == source.Stamp
		if rel, err := b.repo.Rel(answer.Path); isFile && err == nil {
			wanted = append(wanted, rel)
		}
	}
	if err := b.repo.Export(b.head.Ctx, b.commit, b.run.Root, wanted...); err != nil {
		return err
	}
	for _, t := range targets {
		root := discover.ModuleRoot(t.Dir)
		if !source.Within(root, b.run.Root) {
			continue
		}
		rel, _ := filepath.Rel(b.run.Root, root) // it lies within
		if err := b.borrowUntracked(filepath.ToSlash(rel)); err != nil {
			return err
		}
	}
	return nil
}
