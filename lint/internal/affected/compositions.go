package affected

import (
	"path/filepath"
	"slices"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/internal/simulate"
)

// An ordinary Composition knows the files that it is loaded from. It does not know those that are
// deleted, nor those that decide which files are found.

// touchesTemplates reports whether a file changes in what may be a Composition's folder of templates.
// A step that cannot read or parse its templates names none of them.
func (c *Change) touchesTemplates(t discover.Target) bool {
	return slices.ContainsFunc(t.Sources().TemplateFolders(), func(folder string) bool {
		// A link on the way to the folder changes as one file.
		return c.touchesTree(folder) || len(c.Around(folder)) > 0
	})
}

// indexChanged reports whether other files may belong to a Composition than before.
func (c *Change) indexChanged(t discover.Target) bool {
	files := t.Sources().Files()
	for _, changed := range c.All {
		// With no earlier form to look at, a deleted manifest may have been any Composition's.
		if c.Before == nil && manifests.IsManifest(changed) && !source.Exists(changed) {
			return true
		}
		isBelow := func(file string) bool { return source.Within(file, filepath.Dir(changed)) }
		if manifests.ShapesIndex(changed) && slices.ContainsFunc(files, isBelow) {
			return true
		}
	}
	return false
}

// kindsInFoldersAbove returns the kinds that have changed in the folders of CRDs above a Composition.
func (c *Change) kindsInFoldersAbove(t discover.Target) []discover.Names {
	var kinds []discover.Names
	for dir := range Upward(filepath.Dir(t.Dir)) {
		if source.Within(dir, c.Root) {
			kinds = append(kinds, c.changedKinds(filepath.Join(dir, simulate.CRDFolder))...)
		}
	}
	return kinds
}
