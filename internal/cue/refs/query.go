package refs

import (
	"slices"

	"cuelang.org/go/cue/ast"
)

// Under returns the references that certainly lead below root, with targets relative to it.
// It sees through lets and fields that are only another name for a value.
func (g *Graph) Under(root Path) []Use {
	var uses []Use
	for _, use := range g.Uses {
		target := use.Target
		written := len(use.Target)
		for range maxPath {
			if len(target) >= len(root) && slices.Equal(target[:len(root)], root) {
				below := target[len(root):]
				uses = append(uses, Use{Target: below, Node: use.Node, Inherited: max(0, len(below)-written)})
				break
			}
			alias := g.aliasFor(target)
			if alias == nil {
				break
			}
			rest := target[len(alias.path):]
			target = alias.aliased().with(rest...)
			written = min(written, len(rest))
		}
	}
	return uses
}

// aliasFor returns the only declaration of a path's start, if that is a plain reference.
func (g *Graph) aliasFor(path Path) *declaration {
	var only *declaration
	for i, d := range g.byRoot[path[0]] {
		if d.path.overlaps(path) && !slices.Contains(d.path, presence) {
			if only != nil || !d.alias || len(d.path) > len(path) || slices.Contains(d.path, Any) {
				return nil
			}
			only = &g.byRoot[path[0]][i]
		}
	}
	return only
}

// Read reports whether any reference leads to path or into it.
func (g *Graph) Read(path Path) bool {
	return slices.ContainsFunc(g.Uses, func(use Use) bool { return len(use.Target) >= len(path) && use.Target.overlaps(path) })
}

// written visits the declarations of the value at path itself, and of those that it is made from.
func (g *Graph) written(path Path, t trail, visit func(declaration)) {
	key := path.key()
	if len(path) > maxPath || t.seen[key] {
		return
	}
	t.seen[key] = true
	for _, d := range g.byRoot[path[0]] {
		switch {
		case len(d.path) > len(path) || !d.path.overlaps(path):
		case d.alias:
			t.through(d, path, func() { g.written(d.aliased().with(path[len(d.path):]...), t, visit) })
		case len(d.path) == len(path):
			visit(d)
		}
	}
}

// Literals returns the literals that some branch makes the value at path. Alternatives of a
// disjunction are not among them.
func (g *Graph) Literals(path Path) []*ast.BasicLit {
	var found []*ast.BasicLit
	g.written(path, newTrail(), func(d declaration) {
		if d.literal != nil && !g.alternatives[d.literal] && !slices.Contains(found, d.literal) {
			found = append(found, d.literal)
		}
	})
	return found
}

// SetWhen reports whether the field at path is written under a condition of its own, or under
// one that depends on a source.
func (g *Graph) SetWhen(path Path, sources ...Path) bool {
	set := false
	s := &search{graph: g, sources: sources, trail: newTrail()}
	g.written(path.with(presence), newTrail(), func(d declaration) {
		if !set && d.regular {
			_, depends := s.from(d, d.path, nil)
			set = d.conditional || depends
		}
	})
	return set
}

// Conditions returns the paths below source that decide whether the field at path exists. Where
// path ends in Any, they are those of the fields whose labels are computed. The only path is Any
// where the source decides, and no field of it can be named.
func (g *Graph) Conditions(path, source Path) []Path {
	last := len(path) - 1
	declarations := slices.DeleteFunc(g.declarationsOf(path.with(presence)), func(d declaration) bool {
		return len(d.path) > last && d.path[last] != path[last]
	})
	dependsOn := func(below Path) bool {
		s := &search{graph: g, sources: []Path{source.with(below...)}, trail: newTrail()}
		return slices.ContainsFunc(declarations, func(d declaration) bool {
			_, does := s.from(d, path.with(presence), nil)
			return does
		})
	}
	var found []Path
	asked := map[string]bool{}
	for _, use := range g.Under(source) {
		// Another name for all of the spec or the environment decides nothing.
		if asked[use.Target.key()] || len(use.Target) < 2 {
			continue
		}
		asked[use.Target.key()] = true
		if dependsOn(use.Target) {
			found = append(found, use.Target)
		}
	}
	if len(found) == 0 && dependsOn(nil) {
		return []Path{{Any}}
	}
	return found
}

// Declares reports whether any field at or below root has the name.
func (g *Graph) Declares(root Path, name string) bool {
	return slices.ContainsFunc(g.byRoot[root[0]], func(d declaration) bool {
		return len(d.path) > len(root) && d.path.overlaps(root) && slices.Contains(d.path[len(root):], name)
	})
}

// DeclaresAnywhere reports whether some field, wherever it is, has the name and holds the inner one.
func (g *Graph) DeclaresAnywhere(name, inner string) bool {
	for _, declarations := range g.byRoot {
		for _, d := range declarations {
			i := slices.Index(d.path, inner)
			if i > 0 && d.path[i-1] == name {
				return true
			}
		}
	}
	return false
}

// Labels returns the labels of the regular fields that are written directly below root. It holds Any where some are
// computed, or come from another value.
func (g *Graph) Labels(root Path) []string {
	var labels []string
	for _, d := range g.byRoot[root[0]] {
		switch {
		case !d.path.overlaps(root):
		case len(d.path) > len(root) && d.path[len(root):len(root)+1].isData():
			labels = append(labels, d.path[len(root)])
		case len(d.path) <= len(root) && d.alias:
			labels = append(labels, Any)
		}
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}
