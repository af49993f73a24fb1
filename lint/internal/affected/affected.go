// Package affected tells which APIs a set of changed files concerns. It evaluates nothing.
package affected

import (
	"path/filepath"
	"regexp"
	"slices"

	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/renderer/loader"
	"github.com/cuegate/cuegate/internal/simulate"
)

// Change is the files that differ between two states of a tree.
type Change struct {
	Paths
	// Root is the tree's folder.
	Root string
	// Before returns what a changed file held, or nil. It may itself be nil.
	Before func(file string) []byte
	// Earlier holds the APIs that the change may have altered or removed, as they were, in the tree's own folders.
	Earlier []simulate.Named

	reaches memo.Map[discover.Target, loader.Reach]
	kinds   memo.Map[string, []discover.Names]
}

// Reach returns what a target is made from.
func (c *Change) Reach(t discover.Target) loader.Reach {
	return c.reaches.Get(t, func() loader.Reach { return loader.ReachOf(t) })
}

// Alters reports whether an API itself may be another than it was.
func (c *Change) Alters(t discover.Target) bool {
	if len(c.All) == 0 {
		return false
	}
	if c.InSubmodule(t) || c.touchesTemplates(t) {
		return true
	}
	reach := c.Reach(t)
	return slices.ContainsFunc(reach.Inputs, c.Meets) || slices.ContainsFunc(reach.Trees, c.touchesTree)
}

func (c *Change) touchesTree(tree string) bool { return c.AnyIn(tree) || c.AnyIn(source.Resolve(tree)) }

// InSubmodule reports whether the target lies in another repository, which changed as a whole.
func (c *Change) InSubmodule(t discover.Target) bool {
	return slices.ContainsFunc(c.Around(t.Dir), func(dir string) bool { return source.Exists(filepath.Join(dir, ".git")) })
}

// Select returns those of the targets whose verdict the change may alter. tree holds all the APIs that there are.
func (c *Change) Select(targets, tree []discover.Target) []discover.Target {
	owners := c.owners(slices.Concat(targets, tree))
	var changedAPIs []discover.Names
	for _, earlier := range c.Earlier {
		changedAPIs = append(changedAPIs, earlier.Names)
	}
	for _, t := range tree {
		if c.Alters(t) {
			changedAPIs = append(changedAPIs, NamesOf(t))
		}
	}
	var selected []discover.Target
	for _, t := range targets {
		if owners[t.Dir] && t.Format != discover.Composition || c.Alters(t) || c.surroundingsChanged(t, changedAPIs) {
			selected = append(selected, t)
		}
	}
	return selected
}

// NamesOf returns an API's names, with the kind AnyKind where only an evaluation could tell it.
func NamesOf(t discover.Target) discover.Names {
	names, _ := loader.SpelledNames(t)
	return names
}

// AnyKind stands for a kind that is not known.
const AnyKind = ""

// owners returns the folders of the APIs that are nearest around the changed files.
func (c *Change) owners(targets []discover.Target) map[string]bool {
	owners := map[string]bool{}
	for _, t := range targets {
		owners[t.Dir] = false
	}
	for _, earlier := range c.Earlier {
		owners[earlier.Target.Dir] = false
	}
	for _, file := range c.All {
		for dir := range Upward(filepath.Dir(file)) {
			if _, isTarget := owners[dir]; isTarget || dir == c.Root {
				owners[dir] = true
				break
			}
		}
	}
	return owners
}

// surroundingsChanged reports a change to what a target is checked with: its settings, fixtures, CRDs and
// policies, and the APIs that it nests.
func (c *Change) surroundingsChanged(t discover.Target, changedAPIs []discover.Names) bool {
	settings, err := config.Find(t.Dir)
	if err != nil {
		return true
	}
	for dir := range Upward(t.Dir) {
		if c.Has(filepath.Join(dir, config.FileName)) {
			return true
		}
	}
	trees := []string{filepath.Join(t.Dir, simulate.CRDFolder), filepath.Join(t.Dir, "tests")}
	kinds := slices.Clone(changedAPIs)
	if t.Format == discover.Composition {
		if c.indexChanged(t) {
			return true
		}
		kinds = append(kinds, c.kindsInFoldersAbove(t)...)
	}
	for _, layer := range settings.Layers() {
		for _, path := range layer.Policy.Admission.Paths {
			trees = append(trees, layer.Resolve(path))
		}
		for _, path := range layer.CRDs.Paths {
			kinds = append(kinds, c.changedKinds(layer.Resolve(path))...)
		}
	}
	return slices.ContainsFunc(trees, c.touchesTree) || slices.ContainsFunc(kinds, func(names discover.Names) bool {
		if names.Kind == AnyKind {
			return true
		}
		// Compositions of one XRD share its names, and know the XRDs that they nest.
		own := NamesOf(t)
		isOwn := names.Kind == own.Kind && (t.Format == discover.Composition || !own.Has(names.Group, names.Kind))
		return !isOwn && c.Reach(t).MayName(names)
	})
}

var kindInYAML = regexp.MustCompile(`\bkind["']?\s*:\s*["']?([A-Z][A-Za-z0-9]*)`)

// changedKinds returns the kinds that the changed files in a source of CRDs name, or named.
func (c *Change) changedKinds(tree string) []discover.Names {
	return c.kinds.Get(tree, func() []discover.Names {
		resolved := source.Resolve(tree)
		kinds := map[string]bool{}
		for _, file := range c.All {
			if source.Within(file, resolved) {
				c.addKinds(file, kinds)
			}
		}
		var names []discover.Names
		for kind := range kinds {
			names = append(names, discover.Names{Kind: kind})
		}
		return names
	})
}

func (c *Change) addKinds(file string, kinds map[string]bool) {
	// A name with no extension is a link or a submodule.
	if !slices.Contains([]string{".yaml", ".yml", ".json", ""}, filepath.Ext(file)) {
		return
	}
	text, _ := source.ReadText(file) // either side may lack it
	if c.Before != nil {
		text = slices.Concat(text, []byte("\n"), c.Before(file))
	}
	matches := kindInYAML.FindAllSubmatch(text, -1)
	for _, match := range matches {
		kinds[string(match[1])] = true
	}
	if matches == nil {
		kinds[AnyKind] = true
	}
}
