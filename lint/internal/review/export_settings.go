package review

import (
	"path/filepath"
	"slices"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/affected"
)

// exportConfigs copies the base's configurations, and adds to the targets the modules that only
// these find.
func (b *Base) exportConfigs(files []string) error {
	configs := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !isConfig(file) })
	if len(configs) > 0 {
		if err := b.repo.Export(b.head.Ctx, b.commit, b.run.Root, configs...); err != nil {
			return err
		}
	}
	changed := func(file string) bool { return b.configChanged(filepath.Dir(b.repo.Abs(file))) }
	if !slices.ContainsFunc(b.changed.All, isConfig) && !slices.ContainsFunc(configs, changed) {
		return nil
	}
	found, _ := discover.FindEachWith(b.head.Options.Paths, b.ConfigAt) // the head's search reports the errors
	for _, t := range found {
		if !slices.ContainsFunc(b.Targets, func(known discover.Target) bool { return known.Identity() == t.Identity() }) {
			b.excluded = append(b.excluded, t)
		}
	}
	b.Targets = append(b.Targets, b.excluded...)
	return nil
}

func isConfig(file string) bool { return filepath.Base(file) == config.FileName }

// exportSources copies the folders of CRDs and policies in which something has changed, and the
// changed files that have ignore comments.
func (b *Base) exportSources() error {
	dirs := map[string]bool{}
	for _, t := range b.Targets {
		dirs[b.inBase(t).Dir] = true
	}
	for _, t := range slices.Concat(b.earlier, b.lineage.earlier()) {
		dirs[t.Dir] = true
	}
	trees := map[string]bool{}
	for dir := range dirs {
		for above := range affected.Upward(dir) {
			if source.Within(above, b.run.Root) {
				trees[filepath.Join(above, simulate.CRDFolder)] = true
			}
		}
		if settings, err := config.FindWithin(dir, b.run.Root); err == nil {
			for _, tree := range settings.Sources() {
				trees[tree] = true
			}
		}
	}
	var wanted []string
	for tree := range trees {
		inHead := rebase(tree, b.run.Root, b.head.Root)
		if rel, err := b.repo.Rel(inHead); err == nil && b.treeChanged(inHead) {
			wanted = append(wanted, rel)
		}
	}
	wanted = append(wanted, b.commentedFiles()...)
	if len(wanted) == 0 {
		return nil
	}
	return b.repo.Export(b.head.Ctx, b.commit, b.run.Root, wanted...)
}
