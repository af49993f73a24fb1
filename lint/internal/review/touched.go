package review

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/simulate"
)

// touched returns the targets whose verdict the change may alter.
func (b *Base) touched() []discover.Target {
	owners := b.owners()
	composites := b.changedComposites()
	var kindsAt memo.Map[string, []string]
	return slices.DeleteFunc(slices.Clone(b.Targets), func(t discover.Target) bool {
		settings, err := config.Find(t.Dir)
		if err != nil || owners[t.Dir] || b.differs(t) || b.reconfigured(t, settings) {
			return false
		}
		kinds := slices.Clone(composites)
		for _, path := range settings.CRDs.Paths {
			tree := settings.Resolve(path)
			kinds = append(kinds, kindsAt.Get(tree, func() []string { return b.changedKinds(tree) })...)
		}
		return t.Format == discover.Bundle || !b.reach(t).mayCompose(kinds)
	})
}

// owners returns the folders of the targets that are nearest around the changed files.
func (b *Base) owners() map[string]bool {
	owners := map[string]bool{}
	for _, t := range b.Targets {
		owners[t.Dir] = false
	}
	for _, t := range b.earlier {
		owners[b.inHead(t).Dir] = false
	}
	for _, file := range b.changed.all {
		for dir := range upward(filepath.Dir(file)) {
			if _, isTarget := owners[dir]; isTarget || dir == b.head.Root {
				owners[dir] = true
				break
			}
		}
	}
	return owners
}

// reconfigured reports a change to the settings that govern or governed the target, or to what
// they and the target's own links point at.
func (b *Base) reconfigured(t discover.Target, settings *config.Config) bool {
	for dir := range upward(t.Dir) {
		file := filepath.Join(dir, config.FileName)
		if b.changed.has[file] {
			return true
		}
		if file == settings.File {
			break
		}
	}
	trees := []string{filepath.Join(t.Dir, simulate.CRDFolder), filepath.Join(t.Dir, "tests")}
	for _, path := range settings.Policy.Admission.Paths {
		trees = append(trees, settings.Resolve(path))
	}
	return slices.ContainsFunc(trees, func(tree string) bool { return b.changed.anyIn(source.Resolve(tree)) })
}

// anyKind stands for the kinds of a file that names none.
const anyKind = ""

var kindInYAML = regexp.MustCompile(`\bkind["']?\s*:\s*["']?([A-Z][A-Za-z0-9]*)`)

// changedKinds returns the kinds that the changed files in a source of CRDs name, or named.
func (b *Base) changedKinds(tree string) (kinds []string) {
	tree = source.Resolve(tree)
	for _, file := range b.changed.all {
		if !source.Within(file, tree) {
			continue
		}
		if !isDefinition(file) {
			if filepath.Ext(file) == "" { // a link or a submodule
				kinds = append(kinds, anyKind)
			}
			continue
		}
		now, _ := source.ReadText(file) // either side may lack it
		before, _ := source.ReadText(rebase(file, b.head.Root, b.run.Root))
		matches := kindInYAML.FindAllSubmatch(slices.Concat(now, []byte("\n"), before), -1)
		for _, m := range matches {
			kinds = append(kinds, string(m[1]))
		}
		if matches == nil {
			kinds = append(kinds, anyKind)
		}
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// changedComposites returns the kinds that the tree's changed modules define, or defined.
func (b *Base) changedComposites() (kinds []string) {
	for _, t := range b.arrivals() {
		kinds = append(kinds, b.head.NamesOf(t).Kind)
	}
	for _, t := range b.earlier {
		if !b.remains(t) || b.differs(b.inHead(t)) {
			kinds = append(kinds, b.run.NamesOf(t).Kind)
		}
	}
	return slices.DeleteFunc(kinds, func(kind string) bool { return kind == "" })
}

// arrivals returns the modules that differ, wherever in the tree they are.
func (b *Base) arrivals() []discover.Target {
	all, _ := discover.Under(b.head.Root) // what cannot be listed is reported if it is checked
	return slices.DeleteFunc(all, func(t discover.Target) bool { return !b.differs(t) })
}

var computedKind = regexp.MustCompile(`\bkind"?:\s*(?:"[^"\n]*\\\(|[^\n,}]*\+|strings\.|[^\n,}]*input\b)`)

// mayCompose goes by text. It says yes where the text cannot tell.
func (r *reach) mayCompose(kinds []string) bool {
	if len(kinds) == 0 {
		return false
	}
	if r.remote || len(r.trees) > 0 || slices.Contains(kinds, anyKind) {
		return true
	}
	return slices.ContainsFunc(r.files, func(file string) bool {
		data, _ := source.ReadText(file)
		text := string(data)
		return computedKind.MatchString(text) || slices.ContainsFunc(kinds, func(kind string) bool { return strings.Contains(text, `"`+kind+`"`) })
	})
}
