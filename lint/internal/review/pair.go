package review

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/simulate"
)

// pair returns what a module was in the base, and notes it.
func (b *Base) pair(m *simulate.Module) (earlier discover.Target, found bool) {
	if b.takesOver(m.Target) {
		earlier, found = b.pairAcrossFormats(m)
	}
	switch {
	case found:
	case isComposition(m.Target):
		earlier, found = b.lineage.earlierOf(m.Target)
	default:
		earlier, found = b.pairModule(m)
	}
	if !found {
		earlier, found = b.pairAcrossFormats(m)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.paired[m.Target] = earlier
	return earlier, found
}

// pairModule pairs a CUE module or a bundle. A cluster knows an API by its names, so these
// count first; then the folder, the module's path, and the moves that git sees.
func (b *Base) pairModule(m *simulate.Module) (discover.Target, bool) {
	if b.repo == nil {
		return b.earlier[0], true
	}
	if len(b.earlier) == 0 {
		return discover.Target{}, false
	}
	here := b.inBase(m.Target)
	wasHere := slices.Contains(b.earlier, here)
	if wasHere && (m.XRD == nil || b.definition(here) == nil || sameAPI(b.definition(here), m.XRD)) {
		return here, true
	}
	for _, t := range b.earlier {
		if m.XRD != nil && (!b.remains(t) || b.differs(b.inHead(t))) && sameAPI(b.definition(t), m.XRD) {
			return t, true
		}
	}
	if wasHere && !b.livesOn(here) {
		return here, true
	}
	gone := slices.DeleteFunc(slices.Clone(b.earlier), func(t discover.Target) bool { return b.remains(t) || b.livesOn(t) })
	for _, same := range []func(was, is discover.Target) bool{samePackage, b.gitMoved} {
		if i := slices.IndexFunc(gone, func(t discover.Target) bool { return same(t, m.Target) }); i >= 0 {
			return gone[i], true
		}
	}
	return discover.Target{}, false
}

func sameAPI(a, b *xrd.Definition) bool {
	return a != nil && b != nil && a.API.Group == b.API.Group && (a.API.Kind == b.API.Kind || a.API.Plural == b.API.Plural)
}

// livesOn reports whether some module of the head has the API of one in the base.
func (b *Base) livesOn(earlier discover.Target) bool {
	d := b.definition(earlier)
	return d != nil && slices.ContainsFunc(b.head.Named(d.API.Group, d.API.Kind, d.API.Plural), func(t discover.Target) bool {
		return sameAPI(d, b.head.Module(t).XRD)
	})
}

// samePackage reports whether two targets are imported by one path, but for the major version.
func samePackage(a, b discover.Target) bool {
	path := func(t discover.Target) string {
		module, _, _ := strings.Cut(discover.ModulePath(t.Dir), "@")
		if t.Format == discover.Bundle || module == "" {
			return ""
		}
		return module + strings.TrimPrefix(t.Dir, discover.ModuleRoot(t.Dir))
	}
	return path(a) != "" && path(a) == path(b)
}

// gitMoved reports whether git takes all that defined one target for moved to the other.
// Less is no evidence: the files of two small modules are much alike.
func (b *Base) gitMoved(was, is discover.Target) bool {
	files := []string{was.File}
	if was.Format == discover.CUEModule {
		files = discover.PackageFiles(was.Dir)
	}
	moves := 0
	for _, change := range b.changes {
		if change.To != "" && filepath.Dir(b.repo.Abs(change.To)) == is.Dir && slices.Contains(files, filepath.Join(b.run.Root, filepath.FromSlash(change.From))) {
			moves++
		}
	}
	old := b.definition(was)
	return moves > 0 && moves == len(files) && (old == nil || b.head.NamesOf(is).Kind == old.API.Kind)
}

// pairAcrossFormats returns the base's form of an API that is now written in another way.
func (b *Base) pairAcrossFormats(m *simulate.Module) (discover.Target, bool) {
	if m.XRD == nil {
		return discover.Target{}, false
	}
	var candidates []discover.Target
	if m.Format == discover.Composition {
		candidates = slices.DeleteFunc(slices.Clone(b.earlier), b.remains)
	} else {
		for _, gone := range b.lineage.Gone {
			if gone.Last {
				candidates = append(candidates, gone.Target)
			}
		}
	}
	i := slices.IndexFunc(candidates, func(t discover.Target) bool { return sameAPI(b.definition(t), m.XRD) })
	if i < 0 {
		return discover.Target{}, false
	}
	return candidates[i], true
}
