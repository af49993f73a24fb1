package locate

import (
	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/cuegate/cuegate/internal/fieldpath"
	"github.com/cuegate/cuegate/internal/source"
)

// Locator finds places among the files that Own accepts.
type Locator struct {
	Own func(file string) bool
	// Borrowed reports whether a value is a reference to something that the author did not
	// set. What lies below such a reference is placed on the reference.
	Borrowed func(cue.Path) bool
	// Package is the ID of the package whose hidden fields a path may lead through.
	Package string
}

// Spot is where a field is set. Node is an *ast.Field, or the expression of a list item.
type Spot struct {
	Node ast.Node
	// Exact is false where the field is missing or set elsewhere, and Node is one around it.
	Exact bool
	// Depth counts the steps of the path that lead to Node.
	Depth int
}

// Value returns the place of the field's value; for a struct or a list, that of its label.
func (s Spot) Value() source.Place {
	field, ok := s.Node.(*ast.Field)
	if !ok {
		return Node(s.Node)
	}
	if at := Node(field.Value); s.Exact && at.EndLine > 0 {
		return at
	}
	return Node(field.Label)
}

// Label returns the place of the field's name.
func (s Spot) Label() source.Place {
	if field, ok := s.Node.(*ast.Field); ok {
		return Node(field.Label)
	}
	return Node(s.Node)
}

// Find returns the author's own line that set the value at path below v, or the nearest
// one around it.
func (l Locator) Find(v cue.Value, path fieldpath.Path) Spot {
	var spot Spot
	for i := 0; ; i++ {
		node, borrowed := l.setter(v, path[i:], 0)
		if node != nil {
			spot = Spot{Node: node, Exact: i == len(path) || borrowed, Depth: i}
		}
		if i == len(path) || borrowed {
			return spot
		}
		if chosen, ok := v.Default(); ok {
			v = chosen
		}
		if v = l.step(v, path[i]); !v.Exists() {
			return spot
		}
	}
}

// Fault returns the error that the author's own expression for the value at path has by
// itself, before any constraint is applied to it.
func (l Locator) Fault(v cue.Value, path fieldpath.Path) error {
	for _, step := range path {
		v = l.step(v, step)
	}
	if !v.Exists() {
		return nil
	}
	for _, part := range declarations(v) {
		if l.Own(Node(part.Source()).File) && part.Err() != nil {
			return part.Err()
		}
	}
	return nil
}

// Lookup returns the value at a path below v. It may not exist.
func Lookup(v cue.Value, path fieldpath.Path) cue.Value {
	for _, step := range path {
		v = Step(v, step)
	}
	return v
}

// step is Step, but also enters the package's hidden fields.
func (l Locator) step(v cue.Value, step fieldpath.Step) cue.Value {
	next := Step(v, step)
	if !next.Exists() && l.Package != "" && len(step.Key) > 1 && step.Key[0] == '_' && ast.IsValidIdent(step.Key) {
		return v.LookupPath(cue.MakePath(cue.Hid(step.Key, l.Package)))
	}
	return next
}

// Step returns the field or item of v. A key such as #Spec finds a definition too.
func Step(v cue.Value, step fieldpath.Step) cue.Value {
	if step.IsIndex {
		return v.LookupPath(cue.MakePath(cue.Index(step.Index)))
	}
	next := v.LookupPath(cue.MakePath(cue.Str(step.Key)))
	if !next.Exists() && len(step.Key) > 1 && step.Key[0] == '#' && ast.IsValidIdent(step.Key) {
		return v.LookupPath(cue.MakePath(cue.Def(step.Key)))
	}
	return next
}

const maxHops = 8

// setter picks, among the declarations that make up v, the one that says most: a value over
// a constraint, and one that holds the rest of the path over one that does not.
func (l Locator) setter(v cue.Value, rest fieldpath.Path, hops int) (best ast.Node, borrowed bool) {
	bestScore := 0
	for _, part := range declarations(v) {
		node, score := part.Source(), 1
		root, reference := part.ReferencePath()
		isBorrowed := root.Exists() && l.Borrowed != nil && l.Borrowed(reference)
		if !l.Own(Node(node).File) {
			// A library passes on what the author gave it.
			if !root.Exists() || isBorrowed || hops == maxHops {
				continue
			}
			if node, isBorrowed = l.setter(root.LookupPath(reference), rest, hops+1); node == nil {
				continue
			}
		}
		if field, ok := node.(*ast.Field); !ok || !isConstraint(field) {
			score += 2
		}
		if part.IsConcrete() {
			score += 2
		}
		if len(rest) > 0 && Step(part, rest[0]).Exists() {
			score++
		}
		if score > bestScore {
			best, bestScore = node, score
			borrowed = isBorrowed && len(rest) > 0 && Step(part, rest[0]).Exists()
		}
	}
	return best, borrowed
}

func isConstraint(field *ast.Field) bool {
	_, isPattern := field.Label.(*ast.ListLit)
	return isPattern || field.Constraint.String() == "?" || field.Constraint.String() == "!"
}

// declarations returns one value for each place in the source that declares v.
func declarations(v cue.Value) []cue.Value {
	if _, single := v.Source().(*ast.Field); !single {
		if op, parts := v.Expr(); op == cue.AndOp {
			return parts
		}
	}
	return []cue.Value{v}
}
