package refs

import (
	"maps"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"
)

// Spread says where the parts of an input end up. It follows plain references forwards: through
// lets, defaults, lists of alternatives and loops, and into the helpers that are given such a part.
// Under finds only what a reference certainly is; this finds all that it may be.
type Spread struct {
	graph   *Graph
	holders []*holder
	// byRoot holds the holders by the first label of their place.
	byRoot map[string][]*holder
	// aliasesOf holds the plain references by the first label of their target.
	aliasesOf map[string][]declaration
}

// Seed says that the value at a path is a part of the input.
type Seed struct{ At, Part Path }

// holder is a value that may be a part of the input.
type holder struct {
	Seed
	// from is the holder that it takes its value from, and node the reference that does so. A seed has neither.
	from *holder
	node ast.Node
	// isParameter marks a field of a helper. What one call gives it does not reach the other calls.
	isParameter bool
}

// maxHolders ends the walk through a package that is made to be slow.
const maxHolders = 2000

// Spread follows some seeds through the package.
func (g *Graph) Spread(seeds ...Seed) *Spread {
	s := &Spread{graph: g, byRoot: map[string][]*holder{}, aliasesOf: map[string][]declaration{}}
	seen := map[string]bool{}
	add := func(h *holder) {
		key := h.At.key() + "\x02" + h.Part.key()
		if !seen[key] && len(h.At) > 0 && len(h.At)+len(h.Part) <= maxPath && len(s.holders) < maxHolders {
			seen[key] = true
			s.holders = append(s.holders, h)
			s.byRoot[h.At[0]] = append(s.byRoot[h.At[0]], h)
		}
	}
	for _, seed := range seeds {
		add(&holder{Seed: seed})
	}
	for _, d := range g.sorted() {
		if d.alias {
			s.aliasesOf[d.aliased()[0]] = append(s.aliasesOf[d.aliased()[0]], d)
		}
	}
	for i := 0; i < len(s.holders); i++ {
		h := s.holders[i]
		for _, d := range s.aliasesOf[h.At[0]] {
			target := d.aliased()
			switch {
			case !target.overlaps(h.At):
			case len(target) >= len(h.At):
				add(&holder{Seed: Seed{d.path, h.Part.with(target[len(h.At):]...)}, from: h, node: d.expr})
			case !h.isParameter:
				add(&holder{Seed: Seed{d.path.with(h.At[len(target):]...), h.Part}, from: h, node: d.expr})
			}
		}
		// In `db: #Helper & {seen: x}`, what #Helper says of its field seen is said of x.
		for _, d := range g.byRoot[h.At[0]] {
			if d.alias && len(d.path) < len(h.At) && d.path.overlaps(h.At) && d.expr != h.node {
				add(&holder{Seed: Seed{d.aliased().with(h.At[len(d.path):]...), h.Part}, from: h, node: d.expr, isParameter: true})
			}
		}
	}
	return s
}

// sorted returns all declarations in a stable order.
func (g *Graph) sorted() []declaration {
	var all []declaration
	for _, root := range slices.Sorted(maps.Keys(g.byRoot)) {
		all = append(all, g.byRoot[root]...)
	}
	return all
}

// Reach is a piece of syntax that reads the input.
type Reach struct {
	Node ast.Node
	// Parts has one entry for each part of the input that it may read.
	Parts []Part
	// Certain is set where the value can come from nothing but Parts.
	Certain bool
}

// Part is a path in the input.
type Part struct {
	Path Path
	// Inherited counts the labels at the start of Path that are written elsewhere.
	Inherited int
}

// At returns what the value at a path may be. It has no Parts where that is no part of the input.
func (s *Spread) At(path Path, node ast.Node) Reach {
	reach := Reach{Node: node, Certain: true}
	for _, h := range s.holdersOf(path) {
		part := h.Part.with(path[len(h.At):]...)
		if !part.isData() {
			continue
		}
		reach.Certain = reach.Certain && !s.hasOtherSource(h, part)
		if !slices.ContainsFunc(reach.Parts, func(known Part) bool { return slices.Equal(known.Path, part) }) {
			reach.Parts = append(reach.Parts, Part{Path: part, Inherited: len(h.Part)})
		}
	}
	return reach
}

// holdersOf returns the holders around a path: those that spell its labels out, or else those with computed ones.
func (s *Spread) holdersOf(path Path) []*holder {
	var exact, matching []*holder
	for _, h := range s.byRoot[path[0]] {
		switch {
		case len(h.At) > len(path):
		case slices.Equal(h.At, path[:len(h.At)]):
			exact = append(exact, h)
		case h.At.overlaps(path):
			matching = append(matching, h)
		}
	}
	if len(exact) > 0 && !slices.Contains(path, Any) {
		return exact
	}
	return append(exact, matching...)
}

// isData leaves out the paths through a let, a hidden field, a definition or a loop's key.
func (p Path) isData() bool {
	return !slices.ContainsFunc(p, func(label string) bool {
		return label != Any && label != "" && strings.ContainsAny(label[:1], "\x00_#")
	})
}

// hasOtherSource reports whether, on the way from the seed to a holder, the author may supply a part too.
func (s *Spread) hasOtherSource(h *holder, part Path) bool {
	for ; h.from != nil; h = h.from {
		below := part[len(h.Part):]
		if len(below) == 0 && len(h.Part) > len(h.from.Part) {
			continue // the reference itself names the part
		}
		if slices.ContainsFunc(s.placesOf(h), func(at Path) bool { return s.isSupplied(at, below) }) {
			return true
		}
	}
	return false
}

// placesOf returns where a holder is given its value. For a parameter, that is each call of its helper too.
func (s *Spread) placesOf(h *holder) []Path {
	places := []Path{h.At}
	if !h.isParameter {
		return places
	}
	for _, d := range s.aliasesOf[h.At[0]] {
		if isBelow(h.At, d.aliased()) {
			places = append(places, d.path.with(h.At[len(d.aliased()):]...))
		}
	}
	return places
}

// isSupplied reports whether a field below a value is written out, or the value is taken from outside the input.
func (s *Spread) isSupplied(at, below Path) bool {
	path := at.with(below...)
	return slices.ContainsFunc(s.graph.byRoot[path[0]], func(d declaration) bool {
		switch {
		case len(d.path) < len(at) || !d.path.overlaps(path):
			return false
		case d.alias && len(d.path) <= len(path):
			return len(s.holdersOf(d.aliased().with(path[len(d.path):]...))) == 0
		}
		return d.regular && len(below) > 0 && len(d.path) == len(path)+1
	})
}

// Reads returns the references that may read the input, in source order.
func (s *Spread) Reads() []Reach {
	var reads []Reach
	for _, use := range s.graph.Uses {
		if reach := s.At(use.Target, use.Node); len(reach.Parts) > 0 {
			reads = append(reads, reach)
		}
	}
	return reads
}

// Comparison is a test whether a part of the input equals a literal, or differs from it.
type Comparison struct {
	Reach
	Literal *ast.BasicLit
	Equal   bool
	// IsDefault is set where the author puts the same literal in for a part that is absent.
	IsDefault bool
}

// Comparisons lists them.
func (s *Spread) Comparisons() []Comparison {
	var found []Comparison
	for _, d := range s.graph.sorted() {
		test, isBinary := d.expr.(*ast.BinaryExpr)
		if !isBinary || test.Op != token.EQL && test.Op != token.NEQ {
			continue
		}
		literal, isLiteral := test.Y.(*ast.BasicLit)
		operand := slices.IndexFunc(d.uses, func(use Use) bool { return use.Node == test.X })
		if !isLiteral || operand < 0 {
			continue
		}
		if reach := s.At(d.uses[operand].Target, test); len(reach.Parts) > 0 {
			isDefault := s.graph.offers(d.uses[operand].Target, literal.Value)
			found = append(found, Comparison{Reach: reach, Literal: literal, Equal: test.Op == token.EQL, IsDefault: isDefault})
		}
	}
	return found
}

// offers reports whether some branch or alternative makes the value at path a literal.
func (g *Graph) offers(path Path, literal string) (found bool) {
	g.written(path, newTrail(), func(d declaration) { found = found || d.literal != nil && d.literal.Value == literal })
	return found
}

// Copy is a field that is given a part of the input as it is.
type Copy struct {
	Seed
	Node ast.Node
}

// CopiesInto lists the copies below root, with places relative to it.
func (s *Spread) CopiesInto(root Path) []Copy {
	var copies []Copy
	for _, h := range s.byRoot[root[0]] {
		if h.node == nil || h.isParameter {
			continue
		}
		if isBelow(h.At, root) && h.At.isData() && h.Part.isData() {
			copies = append(copies, Copy{Seed: Seed{At: h.At[len(root):], Part: h.Part}, Node: h.node})
		}
	}
	return copies
}
