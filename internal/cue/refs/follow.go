package refs

import (
	"slices"

	"cuelang.org/go/cue/ast"
)

// instance records that the value at copy is made from the one at original, so that what
// original says of its own fields it also says of copy's.
type instance struct{ original, copy Path }

// Dependence is a reference through which a value depends on one at or below Source.
type Dependence struct {
	Node   ast.Node
	Source Path
}

// Dependences returns, for each declaration at or around from that depends on a source, the
// first reference through which it does. Guards count. Imported packages are not followed.
func (g *Graph) Dependences(from Path, sources ...Path) []Dependence {
	var found []Dependence
	s := &search{graph: g, sources: sources, trail: newTrail()}
	for _, d := range g.declarationsOf(from) {
		if use, ok := s.from(d, from, nil); ok {
			clear(s.seen)
			if !slices.ContainsFunc(found, func(earlier Dependence) bool { return earlier.Node == use.Node }) {
				found = append(found, Dependence{Node: use.Node, Source: s.reached})
			}
		}
	}
	return found
}

// declarationsOf returns the declarations that may bear on the value at path. A value that is
// written under its own name is taken not to be the one that a computed label stands for.
func (g *Graph) declarationsOf(path Path) []declaration {
	var all []declaration
	named := false
	for _, root := range []string{path[0], ""} {
		for _, d := range g.byRoot[root] {
			if d.path.overlaps(path) {
				all, named = append(all, d), named || slices.Equal(d.path, path)
			}
		}
	}
	if !named || slices.Contains(path, Any) {
		return all
	}
	return slices.DeleteFunc(all, func(d declaration) bool { return slices.Contains(d.path[:min(len(d.path), len(path))], Any) })
}

type search struct {
	trail
	graph   *Graph
	sources []Path
	reached Path
}

// from returns the use through which a declaration makes the value at path depend on a source.
func (s *search) from(d declaration, path Path, instances []instance) (Use, bool) {
	for _, use := range d.uses {
		target, within := use.Target, instances
		if use.whole && len(path) > len(d.path) {
			target = target.with(path[len(d.path):]...)
			within = append(slices.Clip(instances), instance{original: use.Target, copy: d.path})
		}
		if s.reaches(target, within) {
			return use, true
		}
		for _, i := range instances {
			if len(target) > len(i.original) && slices.Equal(target[:len(i.original)], i.original) &&
				s.reaches(i.copy.with(target[len(i.original):]...), within) {
				return use, true
			}
		}
	}
	return Use{}, false
}

func (s *search) reaches(path Path, instances []instance) bool {
	for _, source := range s.sources {
		if path.overlaps(source) && !slices.Contains(path[:min(len(path), len(source))], Any) {
			s.reached = source
			return true
		}
	}
	key := path.key()
	if len(instances) > 0 {
		key += "\x02" + instances[len(instances)-1].copy.key()
	}
	if len(path) == 0 || len(path) > maxPath || s.seen[key] {
		return false
	}
	s.seen[key] = true
	return slices.ContainsFunc(s.graph.declarationsOf(path), func(d declaration) (found bool) {
		s.through(d, path, func() { _, found = s.from(d, path, instances) })
		return found
	})
}
