package locate

import (
	"sync"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

// Locator finds places among the files that Own accepts. It is safe for concurrent use.
type Locator struct {
	Own func(file string) bool
	// Borrowed reports whether a value is a reference to something that the author did not
	// set. What lies below such a reference is placed on the reference.
	Borrowed func(cue.Path) bool
	// Package is the ID of the package whose hidden fields a path may lead through.
	Package string

	// CUE evaluates a value again to take it apart, and findings come in runs on one object.
	// So the parts along the last path are kept.
	mu    sync.Mutex
	trail []stop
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

// Fault returns the error that the author's own expression for the value at path has by
// itself, before any constraint is applied to it.
func (l *Locator) Fault(v cue.Value, path fieldpath.Path) error {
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
func (l *Locator) step(v cue.Value, step fieldpath.Step) cue.Value {
	next := Step(v, step)
	isHidden := len(step.Key) > 1 && step.Key[0] == '_' && ast.IsValidIdent(step.Key)
	if isHidden && l.Package != "" && !next.Exists() {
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

// declarations returns one value for each place in the source that declares v.
func declarations(v cue.Value) []cue.Value {
	if _, single := v.Source().(*ast.Field); !single {
		if op, parts := v.Expr(); op == cue.AndOp {
			return parts
		}
	}
	return []cue.Value{v}
}
