package refs

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"
)

// Declared is one declaration of a value, for a caller to choose from.
type Declared struct {
	Path Path
	// Expr gives the value.
	Expr  ast.Expr
	scope *scope
}

// Sibling returns the literal of a field in the struct, as it is written around the declaration,
// whose path has depth labels. It is nil where that struct does not spell the field out.
func (d Declared) Sibling(depth int, name string) *ast.BasicLit {
	for s := d.scope; s != nil; s = s.parent {
		if len(s.at) != depth {
			continue
		}
		for _, decl := range s.decls {
			if field, ok := decl.(*ast.Field); ok && labelName(field.Label) == name {
				literal, _ := field.Value.(*ast.BasicLit)
				return literal
			}
		}
	}
	return nil
}

// Declared lists the declarations of values, in a stable order.
func (g *Graph) Declared() []Declared {
	var all []Declared
	for _, d := range g.sorted() {
		if d.expr != nil {
			all = append(all, Declared{Path: d.path, Expr: d.expr, scope: d.scope})
		}
	}
	return all
}

// Origins is what some values are made from. Conditions, labels and indexes do not count, since
// their values do not end up in the result. Imported packages are not followed.
type Origins struct {
	// Literals has each literal that takes part, and whether it is ever the whole value.
	Literals map[*ast.BasicLit]bool

	graph *Graph
	trail
	paths  []origin
	byExpr map[ast.Expr]declaration
	// aliases holds the plain references by the first label of their target.
	aliases map[string][]declaration
}

// origin is a value that takes part.
type origin struct {
	path Path
	// deep is set where the fields and items below it take part too, and whole where it is not computed with.
	deep, whole bool
	// home is where the reference to it is written, and instances are the copies that the walk is within.
	home      Path
	instances []instance
}

// NewOrigins returns the origins of no value yet.
func (g *Graph) NewOrigins() *Origins {
	o := &Origins{Literals: map[*ast.BasicLit]bool{}, graph: g, trail: newTrail(), byExpr: map[ast.Expr]declaration{}, aliases: map[string][]declaration{}}
	for _, root := range slices.Sorted(maps.Keys(g.byRoot)) {
		for _, d := range g.byRoot[root] {
			o.byExpr[d.expr] = d
			if d.alias {
				o.aliases[d.aliased()[0]] = append(o.aliases[d.aliased()[0]], d)
			}
		}
	}
	return o
}

// Add follows a declaration back. With deep, it may be a struct or a list, all of which counts.
func (o *Origins) Add(d Declared, deep bool) {
	o.follow(o.byExpr[d.Expr], origin{path: d.Path, deep: deep, whole: true})
}

// Reach reports whether the value at a path, or a part of it, takes part, and whether it is taken whole.
func (o *Origins) Reach(path Path) (reached, whole bool) {
	for _, from := range o.paths {
		if from.path.overlaps(path) && (from.deep || len(path) <= len(from.path)) {
			reached = true
			whole = whole || from.whole
		}
	}
	return reached, whole
}

// maxOrigins ends the walk through a package that is made to be slow.
const maxOrigins = 20000

func (o *Origins) visit(from origin) {
	key := fmt.Sprint(from.path.key(), from.deep, from.whole)
	if len(from.instances) > 0 {
		key += from.instances[len(from.instances)-1].copy.key()
	}
	if o.seen[key] || len(from.path) > maxPath || len(o.paths) > maxOrigins || slices.Contains(from.path, presence) {
		return
	}
	o.seen[key] = true
	o.paths = append(o.paths, from)
	for _, d := range o.graph.declarationsOf(from.path) {
		if d.expr != nil && (from.deep || len(d.path) <= len(from.path)) {
			o.through(d, from.path, func() { o.follow(d, from) })
		}
	}
}

func (o *Origins) follow(d declaration, from origin) {
	if d.literal != nil && len(d.path) >= len(from.path) && !o.graph.alternatives[d.literal] {
		o.Literals[d.literal] = o.Literals[d.literal] || from.whole
	}
	if isConstraint(d.expr) {
		return
	}
	for _, literal := range literalOperands(d.expr) {
		if _, known := o.Literals[literal]; !known {
			o.Literals[literal] = false
		}
	}
	if !isAnonymous(d.path) {
		from.home = d.path
	}
	for _, use := range d.uses {
		if use.decides {
			continue
		}
		next := origin{path: use.Target, deep: true, home: from.home, instances: from.instances}
		if use.whole {
			next.deep, next.whole = from.deep, from.whole
		}
		if use.whole && len(from.path) > len(d.path) {
			next.path = use.Target.with(from.path[len(d.path):]...)
			next.instances = append(slices.Clip(from.instances), instance{original: use.Target, copy: d.path})
		}
		o.visit(next)
		o.visitCopies(next)
	}
}

// visitCopies follows a reference from one field of a helper to another into the values that are
// made from the helper: the one that the walk came through, or else all of them.
func (o *Origins) visitCopies(from origin) {
	within := false
	for _, i := range slices.Backward(from.instances) {
		if isBelow(from.path, i.original) {
			within = true
			from.path = i.copy.with(from.path[len(i.original):]...)
			o.visit(from)
		}
	}
	if within {
		return
	}
	for _, alias := range o.aliases[from.path[0]] {
		helper := alias.aliased()
		if !isBelow(from.path, helper) || !isBelow(from.home, helper) {
			continue
		}
		copied := from
		copied.path = alias.path.with(from.path[len(helper):]...)
		copied.home = alias.path.with(from.home[len(helper):]...)
		before := len(o.paths)
		o.visit(copied)
		if len(o.paths) > before {
			o.visitCopies(copied)
		}
	}
}

func isBelow(path, root Path) bool {
	return len(path) > len(root) && slices.Equal(path[:len(root)], root)
}

func isAnonymous(path Path) bool { return len(path) > 0 && strings.HasPrefix(path[0], "\x00") }

// isConstraint tells a bound or a pattern, which gives no value.
func isConstraint(expr ast.Expr) bool {
	unary, ok := expr.(*ast.UnaryExpr)
	return ok && unary.Op != token.SUB && unary.Op != token.ADD
}

// literalOperands returns the literals directly within a computation.
func literalOperands(expr ast.Expr) []*ast.BasicLit {
	var operands []ast.Expr
	switch x := expr.(type) {
	case *ast.Interpolation:
		operands = x.Elts
	case *ast.BinaryExpr:
		operands = []ast.Expr{x.X, x.Y}
	case *ast.UnaryExpr:
		operands = []ast.Expr{x.X}
	case *ast.CallExpr:
		if name, ok := x.Fun.(*ast.Ident); !ok || name.Name != "error" {
			operands = x.Args
		}
	}
	var literals []*ast.BasicLit
	for _, operand := range operands {
		if literal, ok := operand.(*ast.BasicLit); ok {
			literals = append(literals, literal)
		}
	}
	return literals
}

// deciding marks uses as ones that only choose a value.
func deciding(uses []Use) []Use {
	uses = slices.Clone(uses)
	for i := range uses {
		uses[i].decides = true
	}
	return uses
}
