package refs

import (
	"slices"
	"strings"
)

// maxPath ends the search through a definition that refers to itself.
const maxPath = 32

// instance records that the value at copy is made from the one at original, so that what
// original says of its own fields it also says of copy's.
type instance struct{ original, copy Path }

// Dependence returns a reference, written at or around from, through which that value depends
// on one at or below a source. Guards count. What imported packages do is not followed.
func (g *Graph) Dependence(from Path, sources ...Path) (use Use, source Path, found bool) {
	search := &search{graph: g, sources: sources, seen: map[string]bool{}}
	use, found = search.through(from, nil)
	return use, search.reached, found
}

type search struct {
	graph   *Graph
	sources []Path
	seen    map[string]bool
	reached Path
}

func (s *search) through(path Path, instances []instance) (Use, bool) {
	for _, d := range slices.Concat(s.graph.byRoot[path[0]], s.graph.byRoot[""]) {
		if !d.path.overlaps(path) {
			continue
		}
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
	key := strings.Join(path, "\x01")
	if len(instances) > 0 {
		key += "\x02" + strings.Join(instances[len(instances)-1].copy, "\x01")
	}
	if len(path) == 0 || len(path) > maxPath || s.seen[key] {
		return false
	}
	s.seen[key] = true
	_, found := s.through(path, instances)
	return found
}

// Under returns the references that certainly lead below root, with targets relative to it.
// It sees through lets and fields that are only another name for a value.
func (g *Graph) Under(root Path) []Use {
	var uses []Use
	for _, use := range g.Uses {
		target := use.Target
		for range maxPath {
			if len(target) >= len(root) && slices.Equal(target[:len(root)], root) {
				uses = append(uses, Use{Target: target[len(root):], Node: use.Node})
				break
			}
			if target = g.unalias(target); target == nil {
				break
			}
		}
	}
	return uses
}

// unalias rewrites a path whose start is declared once, as a plain reference.
func (g *Graph) unalias(path Path) Path {
	var only *declaration
	for i, d := range g.byRoot[path[0]] {
		if d.path.overlaps(path) && !slices.Contains(d.path, presence) {
			if only != nil || !d.alias || len(d.path) > len(path) || slices.Contains(d.path, Any) {
				return nil
			}
			only = &g.byRoot[path[0]][i]
		}
	}
	if only == nil {
		return nil
	}
	return only.uses[len(only.uses)-1].Target.with(path[len(only.path):]...)
}

// Declares reports whether any field at or below root has the name.
func (g *Graph) Declares(root Path, name string) bool {
	return slices.ContainsFunc(g.byRoot[root[0]], func(d declaration) bool {
		return len(d.path) > len(root) && d.path.overlaps(root) && slices.Contains(d.path[len(root):], name)
	})
}

// Labels returns the labels that are written directly below root. It holds Any where some are
// computed, or come from another value.
func (g *Graph) Labels(root Path) []string {
	var labels []string
	for _, d := range g.byRoot[root[0]] {
		switch {
		case !d.path.overlaps(root):
		case len(d.path) > len(root) && d.path[len(root)] != presence:
			labels = append(labels, d.path[len(root)])
		case len(d.path) <= len(root) && d.alias:
			labels = append(labels, Any)
		}
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}
