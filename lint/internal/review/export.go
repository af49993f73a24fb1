package review

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/cue/loaded"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
)

// export copies out of git what the changed modules were made of, and finds them there.
// Unchanged CRDs and unchanged modules stay out: the head has the same.
func (b *Base) export() error {
	if len(b.changes) == 0 {
		return nil
	}
	files, err := b.repo.Files(b.head.Ctx, b.commit)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "cuegate-base-")
	if err == nil {
		dir, err = discover.Abs(dir)
	}
	if err != nil {
		return err
	}
	b.fork(dir)
	if err := b.exportConfigs(files); err != nil {
		return err
	}
	if err := b.exportModules(files); err != nil {
		return err
	}
	if err := b.exportCompositions(files); err != nil {
		return err
	}
	return b.exportSources()
}

func (b *Base) exportModules(files []string) error {
	differing := slices.DeleteFunc(slices.Clone(b.Targets), func(t discover.Target) bool { return isComposition(t) || !b.differs(t) })
	wanted, roots := b.wanted(files, differing)
	if len(wanted) == 0 {
		return nil
	}
	dir := b.run.Root
	if err := b.repo.Export(b.head.Ctx, b.commit, dir, wanted...); err != nil {
		return err
	}
	if embedding := b.embedding(wanted); len(embedding) > 0 {
		if err := b.repo.Export(b.head.Ctx, b.commit, dir, embedding...); err != nil {
			return err
		}
	}
	for root := range roots {
		if err := b.borrowUntracked(root); err != nil {
			return err
		}
	}
	// A module that was asked for by name may lie where none is looked for.
	for _, t := range append(differing, discover.Target{Dir: b.head.Root}) {
		found, _ := discover.Under(b.inBase(t).Dir) // the base may lack the folder
		for _, earlier := range found {
			if !slices.Contains(b.earlier, earlier) {
				b.earlier = append(b.earlier, earlier)
			}
		}
	}
	return nil
}

// isDefinition reports whether a file may define a module, a bundle or a kind.
func isDefinition(file string) bool {
	return slices.Contains([]string{".cue", ".yaml", ".yml", ".json"}, filepath.Ext(file))
}

// wanted picks among the base's files, and also returns the CUE modules that they belong to.
func (b *Base) wanted(files []string, differing []discover.Target) (wanted []string, roots map[string]bool) {
	isRoot := map[string]bool{}
	roots = map[string]bool{}
	changedDirs := map[string]bool{}
	for _, file := range files {
		if before, _, ok := strings.Cut("/"+file, "/cue.mod/"); ok {
			isRoot[path.Clean("."+before)] = true
		}
	}
	rootOf := func(dir string) string {
		for ; !isRoot[dir]; dir = path.Dir(dir) {
			if dir == "." {
				return ""
			}
		}
		return dir
	}
	for _, change := range b.changes {
		if isDefinition(change.From) {
			wanted = append(wanted, change.From)
		}
		if dir := path.Dir(change.From); path.Ext(change.From) == ".cue" {
			roots[rootOf(dir)] = true
			changedDirs[dir] = true
		}
	}
	for _, t := range differing {
		dir, _ := b.repo.Rel(t.Dir) // Open has made sure
		if t.Format == discover.CUEModule {
			roots[rootOf(dir)] = true
			changedDirs[dir] = true
		}
		// By these names, git follows the symbolic links that the module reads through.
		for _, file := range slices.Concat(b.changed.Reach(t).Files(), b.changed.Reach(t).Trees) {
			if rel, err := b.repo.Rel(file); err == nil {
				wanted = append(wanted, rel)
			}
		}
	}
	delete(roots, "")
	for _, file := range files {
		dir := path.Dir(file)
		isFixture := path.Base(dir) == "tests" && changedDirs[path.Dir(dir)]
		if isFixture || path.Ext(file) == ".cue" && roots[rootOf(dir)] {
			wanted = append(wanted, file)
		}
	}
	return wanted, roots
}

// embedding returns the folders in which the exported CUE may read any file.
func (b *Base) embedding(exported []string) (dirs []string) {
	for _, file := range exported {
		if path.Ext(file) != ".cue" {
			continue
		}
		if text, _ := source.ReadText(filepath.Join(b.run.Root, filepath.FromSlash(file))); bytes.Contains(text, []byte("@embed(")) {
			dirs = append(dirs, path.Dir(file))
		}
	}
	return dirs
}

// borrowUntracked gives the base the packages that a build step or a submodule puts into cue.mod.
func (b *Base) borrowUntracked(root string) error {
	for _, name := range loaded.VendorFolders {
		from := b.repo.Abs(path.Join(root, "cue.mod", name))
		to := rebase(from, b.head.Root, b.run.Root)
		if !source.Exists(from) || source.Exists(to) || b.changed.AnyIn(from) {
			continue
		}
		if err := os.CopyFS(to, os.DirFS(from)); err != nil {
			return err
		}
	}
	return nil
}
