// Package review reviews modules against an earlier form of them: it pairs each module
// with what it was, and works out what happens to the XRs and
// objects that exist.
package review

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
	"github.com/cuegate/cuegate/lint/internal/affected"
)

// Base is the earlier form of a tree: a git revision, or one module's folder.
type Base struct {
	// Targets are the modules to check.
	Targets []discover.Target

	head, run *simulate.Run
	// runaways are the evaluations that must not be made again.
	runaways []watchdog.Runaway
	// repo is nil where the base is a folder.
	repo    *git.Repo
	commit  string
	changes []git.Change
	// changed holds the paths of both sides of the changes.
	changed *affected.Change
	// unrelated is set where history shows no commit that the head shares with the base.
	unrelated bool
	remaining memo.Map[discover.Target, bool]
	// earlier holds the base's modules that may differ from the head's.
	earlier []discover.Target
	// lineage does the same for ordinary Compositions, which earlier leaves out.
	lineage Lineage
	// excluded holds the targets that only the base's configuration finds.
	excluded     []discover.Target
	configs      memo.Map[string, *config.Config]
	changedTrees memo.Map[string, bool]
	turns        memo.Map[discover.Target, *sync.Mutex]

	mu sync.Mutex
	// paired maps each reviewed module to what it was; to the zero Target if it is new.
	paired map[discover.Target]discover.Target
}

// Open finds the modules that the run's options name, and reads what is needed of their base.
// Neither the work tree nor the index changes. The caller must Close the result.
func Open(head *simulate.Run) (*Base, error) {
	b := newBase(head)
	var err error
	switch options := head.Options; {
	case options.Base != "" && options.BaseDir != "":
		err = errors.New("the base is either a revision or a folder")
	case options.Base != "":
		err = b.openRevision(options.Base)
	default:
		err = b.openFolder(options.BaseDir)
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// Close removes the copy of the revision.
func (b *Base) Close() {
	if b.repo != nil && b.run != nil {
		_ = os.RemoveAll(b.run.Root) // what is left in the temporary folder harms no verdict
	}
}

func (b *Base) openFolder(dir string) (err error) {
	if b.Targets, err = discover.Find(b.head.Options.Paths...); err != nil {
		return err
	}
	if dir, err = discover.Abs(dir); err != nil {
		return err
	}
	if _, err := os.Stat(dir); err != nil {
		return fmt.Errorf("cannot read the base: %w", err)
	}
	b.fork(dir)
	if discover.AllCompositions(b.Targets) {
		b.traceFolder()
		return nil
	}
	for _, target := range b.Targets {
		earlier := discover.Target{Format: target.Format, Dir: dir}
		if target.File != "" {
			earlier.File = filepath.Join(dir, filepath.Base(target.File))
		}
		b.earlier = append(b.earlier, earlier)
	}
	return nil
}

func (b *Base) openRevision(rev string) (err error) {
	if err := b.readChanges(rev); err != nil {
		return fmt.Errorf("cannot review against %s: %w", rev, err)
	}
	var missing map[string]error
	b.Targets, missing = discover.FindEach(b.head.Options.Paths)
	for _, target := range b.Targets {
		if !source.Within(target.Dir, b.repo.Root) {
			return fmt.Errorf("cannot review against %s: %s is outside the repository at %s", rev, target.Dir, b.repo.Root)
		}
	}
	if err := b.export(); err != nil {
		return fmt.Errorf("cannot read %s: %w", rev, err)
	}
	for _, path := range b.head.Options.Paths {
		if missing[path] != nil && !b.emptied(path) && !slices.ContainsFunc(b.excluded, naming(path)) {
			return missing[path]
		}
	}
	if b.head.Options.Changed {
		b.Targets = b.touched()
	}
	return nil
}

// emptied reports whether a path holds no module because the change takes one away.
func (b *Base) emptied(path string) bool {
	named := naming(path)
	if slices.ContainsFunc(b.lineage.Gone, func(gone Gone) bool { return named(b.inHead(gone.Target)) }) {
		return true
	}
	return slices.ContainsFunc(b.earlier, func(t discover.Target) bool { return named(b.inHead(t)) && !b.remains(t) })
}

// remains reports whether the head has a module where the base has this one.
func (b *Base) remains(earlier discover.Target) bool {
	return b.remaining.Get(earlier, func() bool {
		now := b.inHead(earlier)
		found, _ := discover.Under(now.Dir) // the head may lack the folder
		return slices.Contains(found, now)
	})
}

// readChanges takes the commit at which the head left rev. Against rev itself, whatever has been
// merged there since would look as if this change undid it.
func (b *Base) readChanges(rev string) (err error) {
	ctx := b.head.Ctx
	if b.repo, err = git.Open(b.head.Root); err != nil {
		return err
	}
	var found bool
	b.commit, found, err = b.repo.MergeBase(ctx, rev)
	if errors.Is(err, git.ErrUnknownRevision) {
		return b.unknownRevision()
	} else if err != nil {
		return err
	}
	if !found {
		// A shallow clone still knows the names of its commit's parents.
		tip, _ := b.repo.Commit(ctx, "HEAD") // a branch with no commit has none
		b.unrelated = !slices.Contains(tip.Parents, b.commit)
	}
	b.changes, err = b.repo.Changed(ctx, b.commit)
	b.noteChanges()
	return err
}

// fork starts the run over the base.
func (b *Base) fork(root string) { b.run = b.head.Fork(root) }

func newBase(head *simulate.Run) *Base {
	return &Base{head: head, changed: &affected.Change{Root: head.Root}, paired: map[discover.Target]discover.Target{}}
}

func (b *Base) noteChanges() {
	var paths []string
	for _, path := range git.Paths(b.changes) {
		paths = append(paths, b.repo.Abs(path))
	}
	b.changed.Paths = affected.NewPaths(paths)
}

// guard runs work, which evaluates the module in dir, unless an evaluation of that has run away before.
func (b *Base) guard(dir string, work func()) error {
	for _, runaway := range b.runaways {
		if runaway.Owner == dir {
			return runaway
		}
	}
	work()
	return nil
}

// unknownRevision says what to do about a base that names no commit.
func (b *Base) unknownRevision() error {
	if _, err := b.repo.Resolve(b.head.Ctx, "HEAD"); errors.Is(err, git.ErrUnknownRevision) {
		return errors.New("this branch has no commit yet; commit first, or leave out --base")
	}
	return fmt.Errorf("%w; check its spelling, or fetch it (a shallow clone lacks most commits)", git.ErrUnknownRevision)
}
