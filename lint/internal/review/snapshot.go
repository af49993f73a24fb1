package review

import (
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
)

// Snapshot is an opened Base as plain data, from which any process can review modules.
type Snapshot struct {
	// Root is the folder that holds the base. It is "" where nothing has changed.
	Root string
	// Commit is "" where the base is a folder.
	Commit                     string
	Unrelated                  bool
	Changes                    []git.Change
	Targets, Earlier, Excluded []discover.Target
	Lineage                    Lineage
}

// Snapshot is valid until the base is closed.
func (b *Base) Snapshot() *Snapshot {
	s := &Snapshot{Commit: b.commit, Unrelated: b.unrelated, Changes: b.changes, Targets: b.Targets, Earlier: b.earlier, Excluded: b.excluded}
	s.Lineage = b.lineage
	if b.run != nil {
		s.Root = b.run.Root
	}
	return s
}

// Resume returns the base for a run. The objects of both sides go to one cluster, of the head's Kubernetes version.
func (s *Snapshot) Resume(head *simulate.Run, kubernetes string, runaways []watchdog.Runaway) *Base {
	b := newBase(head)
	b.Targets = s.Targets
	b.earlier = s.Earlier
	b.excluded = s.Excluded
	b.lineage = s.Lineage
	b.runaways = runaways
	if s.Commit != "" {
		b.repo = &git.Repo{Root: head.Root}
		b.commit = s.Commit
		b.unrelated = s.Unrelated
		b.changes = s.Changes
		b.noteChanges()
	}
	if s.Root != "" {
		b.fork(s.Root)
		b.run.Options.Kubernetes = kubernetes
	}
	return b
}

// Holds reports whether a path lies in the base's folder.
func (s *Snapshot) Holds(path string) bool { return s.Root != "" && source.Within(path, s.Root) }

// Key is equal for two snapshots that give a target the same base.
func (s *Snapshot) Key(target discover.Target) string {
	var earlier []discover.Target
	for _, t := range s.Earlier {
		earlier = append(earlier, moved(t.Identity(), s.Root, ""))
	}
	if t, found := s.Lineage.earlierOf(target); found {
		earlier = append(earlier, moved(t, s.Root, ""))
	}
	for _, gone := range s.Lineage.Gone {
		earlier = append(earlier, moved(gone.Target, s.Root, ""))
	}
	return fmt.Sprint(s.Commit, s.Unrelated, s.Changes, earlier, slices.Contains(s.Excluded, target))
}

// Pair is a reviewed module and what it was in the base. Both are given by their places in the head.
type Pair struct {
	Head discover.Target
	// Earlier is the zero Target for a module that is new.
	Earlier discover.Target
}

// Pairs returns what each module that was reviewed has been paired with.
func (b *Base) Pairs() []Pair {
	b.mu.Lock()
	defer b.mu.Unlock()
	var pairs []Pair
	for head, earlier := range b.paired {
		if earlier.Dir != "" {
			earlier = b.inHead(earlier)
		}
		pairs = append(pairs, Pair{Head: head, Earlier: earlier})
	}
	return pairs
}

func (b *Base) adopt(pairs []Pair) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, pair := range pairs {
		if pair.Earlier.Dir != "" {
			pair.Earlier = b.inBase(pair.Earlier)
		}
		b.paired[pair.Head] = pair.Earlier
	}
}
