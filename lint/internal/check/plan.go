package check

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/affected"
	"github.com/cuegate/cuegate/lint/internal/review"
)

// plan is what a run has to do. Making it evaluates nothing.
type plan struct {
	setting *setting
	targets []discover.Target
	// base is nil where no change is reviewed.
	base *review.Base
	// tree returns all the APIs under the root, whether they are checked or not.
	tree  func() []discover.Target
	close func()
}

func newPlan(ctx context.Context, options lint.Options) (*plan, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if options.Changed && options.Base == "" {
		return nil, errors.New("finding the changed APIs needs a base revision")
	}
	if len(options.Paths) == 0 {
		options.Paths = []string{"."}
	}
	root, err := rootOf(options.Paths[0])
	if err != nil {
		return nil, err
	}
	p := &plan{setting: &setting{Root: root, Options: options}, close: func() {}}
	p.tree = sync.OnceValue(func() []discover.Target { return treeOf(root, p.base != nil || hasComposition(p.targets)) })
	if options.Base == "" && options.BaseDir == "" {
		p.targets, err = discover.Find(options.Paths...)
	} else {
		err = p.openBase(ctx)
	}
	if err != nil {
		return nil, err
	}
	if path, _ := discover.Abs(options.Paths[0]); path == root && !options.Changed && len(p.targets) > 1 {
		all := p.targets
		p.tree = func() []discover.Target { return all }
	}
	if options.Touched {
		p.selectTouched()
	}
	return p, nil
}

// treeOf returns the APIs under a folder. Finding ordinary Compositions means reading all its YAML,
// which a check of CUE modules with no base is spared.
func treeOf(root string, withCompositions bool) []discover.Target {
	all, _ := discover.Under(root) // what cannot be listed is reported if it is checked
	if withCompositions {
		all = append(all, discover.Compositions(root)...)
	}
	return all
}

func hasComposition(targets []discover.Target) bool {
	return slices.ContainsFunc(targets, func(t discover.Target) bool { return t.Format == discover.Composition })
}

func (p *plan) openBase(ctx context.Context) error {
	base, err := review.Open(simulate.NewRun(ctx, p.setting.Root, p.setting.Options, nil))
	if err != nil {
		return err
	}
	p.base = base
	p.targets = base.Targets
	p.setting.Base = base.Snapshot()
	p.close = base.Close
	return nil
}

// selectTouched takes the files among the paths for a change, and selects the modules that it concerns.
func (p *plan) selectTouched() {
	var files, folders []string
	for _, given := range p.setting.Options.Paths {
		path, _ := discover.Abs(given) // the search for modules has done the same
		if info, err := source.Stat(path); err == nil && info.IsDir() {
			folders = append(folders, given)
		} else {
			files = append(files, path)
		}
	}
	selected, _ := discover.Find(folders...) // likewise
	candidates := slices.Concat(p.targets, p.tree())
	// A Composition's files lie anywhere, and a deleted one leads to none.
	if slices.ContainsFunc(files, func(file string) bool { return filepath.Ext(file) != ".cue" }) {
		candidates = append(candidates, discover.Compositions(p.setting.Root)...)
	}
	change := &affected.Change{Paths: affected.NewPaths(files), Root: p.setting.Root}
	selected = append(selected, change.Select(candidates, p.tree())...)
	slices.SortStableFunc(selected, discover.Compare)
	p.targets = slices.Compact(selected)
}

// leftOut returns what looks like an API in the folders among the paths, and is not checked.
func (p *plan) leftOut() []discover.Omission {
	options := p.setting.Options
	if options.FixturesOnly || options.ChangesOnly {
		return nil
	}
	var found []discover.Omission
	for _, given := range options.Paths {
		if path, err := discover.Abs(given); err == nil {
			found = append(found, discover.LeftOut(path)...)
		}
	}
	return slices.DeleteFunc(found, func(o discover.Omission) bool {
		return slices.ContainsFunc(p.targets, func(t discover.Target) bool { return t.Dir == filepath.Dir(o.Place.File) })
	})
}

// rootOf returns the git root or, outside a repository, the current folder if it holds path.
func rootOf(path string) (string, error) {
	path, err := discover.Abs(path)
	if err != nil {
		return "", err
	}
	if root, ok := git.Root(path); ok {
		return root, nil
	}
	if here, err := discover.Abs("."); err == nil && source.Within(path, here) {
		path = here
	}
	if targets, _ := discover.Find(path); len(targets) == 1 && !source.Within(targets[0].Dir, path) {
		return targets[0].Dir, nil
	}
	return path, nil
}
