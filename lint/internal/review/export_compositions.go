package review

import (
	"path/filepath"
	"slices"

	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/internal/project/manifests"
)

// exportCompositions copies the base's manifests, but for CRDs, and pairs the two sides. What the
// change does not touch is the same on both, so the head's index tells which files those are.
func (b *Base) exportCompositions(files []string) error {
	var wanted []string
	for _, change := range b.changes {
		if manifests.IsManifest(change.From) {
			wanted = append(wanted, change.From)
		}
	}
	reshaped := b.reshaped(files)
	wanted = append(wanted, reshaped...)
	if len(wanted) == 0 && !slices.ContainsFunc(b.Targets, isComposition) {
		return nil
	}
	head := discover.Compositions(b.head.Root)
	for _, target := range b.Targets {
		if isComposition(target) && !slices.ContainsFunc(head, func(known discover.Target) bool { return known.Identity() == target.Identity() }) {
			head = append(head, target)
		}
	}
	var named []string
	for _, target := range head {
		sources := target.Sources()
		sources.CRDs = nil
		for _, path := range append(sources.Files(), filepath.Join(target.Dir, "tests")) {
			if relative, err := b.repo.Rel(path); err == nil {
				wanted = append(wanted, relative)
			}
		}
		named = append(named, b.inBase(target).File)
	}
	if len(head)+len(reshaped) > 0 {
		wanted = append(wanted, slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !manifests.ShapesIndex(file) })...)
	}
	if err := b.repo.Export(b.head.Ctx, b.commit, b.run.Root, wanted...); err != nil {
		return err
	}
	base := discover.Compositions(b.run.Root, named...)
	b.lineage = trace(sides(base, b.run.Root), sides(head, b.head.Root))
	return b.exportTemplates(base)
}

// reshaped returns the files with a Composition, if the change may take one that it leaves as it is out of the index.
func (b *Base) reshaped(files []string) []string {
	if !slices.ContainsFunc(git.Paths(b.changes), manifests.ShapesIndex) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		if !manifests.IsManifest(file) || !manifests.MayHoldAPI(b.repo.Abs(file), nil) {
			return true
		}
		objects, _ := manifests.ReadFile(b.repo.Abs(file)) // it has just been read
		return !slices.ContainsFunc(objects, func(o *manifests.Object) bool { return o.Kind == manifests.CompositionKind })
	})
}

// exportTemplates copies the folders that may hold the template files of the base's Compositions.
func (b *Base) exportTemplates(base []discover.Target) error {
	var wanted []string
	for _, target := range base {
		for _, folder := range target.Sources().TemplateFolders() {
			wanted = append(wanted, filepath.ToSlash(rebase(folder, b.run.Root, "")))
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	return b.repo.Export(b.head.Ctx, b.commit, b.run.Root, wanted...)
}
