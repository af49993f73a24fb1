// Package refs follows references through a package's syntax, without evaluating it. It sees
// every branch, including those that no input at hand would take.
package refs

import (
	"fmt"
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/token"
)

// Path leads from the root of the package to a value.
type Path []string

const (
	// Any stands for a label or an index that is computed.
	Any = "\x00any"
	// presence, after a path, stands for whether the field exists, rather than for its value.
	presence = "\x00presence"
)

func (p Path) with(labels ...string) Path { return slices.Concat(p, labels) }

// overlaps reports whether one path may lead through the other.
func (p Path) overlaps(q Path) bool {
	for i := range min(len(p), len(q)) {
		if p[i] != q[i] && (!matchesAny(p[i], q[i]) && !matchesAny(q[i], p[i])) {
			return false
		}
	}
	return true
}

// matchesAny leaves out what a computed label cannot be: hidden fields, definitions and lets.
func matchesAny(wildcard, label string) bool {
	return wildcard == Any && (label == "" || label[0] != '_' && label[0] != '#' && label[0] != 0)
}

// Use is one reference.
type Use struct {
	Target Path
	Node   ast.Node
	// Inherited counts the labels at the start of Target that are written elsewhere, in an alias.
	Inherited int
	// whole means that the value is taken over as it is, so a part of it is that part of Target.
	whole bool
}

// declaration says what one declaration of a value refers to.
type declaration struct {
	path Path
	uses []Use
	// alias is set where the declaration is nothing but one reference.
	alias bool
	// literal is set where it is nothing but one literal.
	literal *ast.BasicLit
	// For a presence, regular says that a regular field is declared, and conditional that it
	// stands directly in a comprehension.
	regular, conditional bool
}

// aliased is what an alias refers to.
func (d declaration) aliased() Path { return d.uses[len(d.uses)-1].Target }

// Graph holds the references of a package.
type Graph struct {
	// byRoot holds the declarations by the first label of their path.
	byRoot map[string][]declaration
	// Uses lists every reference that is written, in source order.
	Uses      []Use
	anonymous int
	// alternatives holds the operands of disjunctions, and bodies the structs of comprehensions.
	alternatives, bodies map[ast.Expr]bool
}

// scope maps names to paths.
type scope struct {
	parent *scope
	names  map[string]Path
}

func (s *scope) lookup(name string) (Path, bool) {
	for ; s != nil; s = s.parent {
		if path, ok := s.names[name]; ok {
			return path, true
		}
	}
	return nil, false
}

// Build reads the files of one package.
func Build(files []*ast.File) *Graph {
	g := &Graph{byRoot: map[string][]declaration{}, alternatives: map[ast.Expr]bool{}, bodies: map[ast.Expr]bool{}}
	top := &scope{names: map[string]Path{}}
	for _, file := range files {
		g.declareNames(top, nil, file.Decls)
	}
	for _, file := range files {
		g.structure(top, nil, file.Decls, nil, false)
	}
	return g
}

func (g *Graph) add(d declaration) {
	root := ""
	if len(d.path) > 0 {
		root = d.path[0]
	}
	g.byRoot[root] = append(g.byRoot[root], d)
}

// fresh returns a label for a value that is no field.
func (g *Graph) fresh() string {
	g.anonymous++
	return fmt.Sprintf("\x00%d", g.anonymous)
}

func labelName(label ast.Label) string {
	if name, _, err := ast.LabelName(label); err == nil {
		return name
	}
	return Any
}

func (g *Graph) declareNames(s *scope, at Path, decls []ast.Decl) {
	for _, decl := range decls {
		switch decl := decl.(type) {
		case *ast.Field:
			path := at.with(labelName(decl.Label))
			if name, isIdent, _ := ast.LabelName(decl.Label); isIdent {
				s.names[name] = path
			}
			if alias, ok := decl.Label.(*ast.Alias); ok {
				s.names[alias.Ident.Name] = path
			}
		case *ast.LetClause:
			s.names[decl.Ident.Name] = at.with(g.fresh())
		}
	}
}

// structure reads the body of a struct. guards are what decides whether it is there at all.
func (g *Graph) structure(outer *scope, at Path, decls []ast.Decl, guards []Use, conditional bool) {
	s := &scope{parent: outer, names: map[string]Path{}}
	g.declareNames(s, at, decls)
	for _, decl := range decls {
		switch decl := decl.(type) {
		case *ast.Field:
			path, decided := at.with(labelName(decl.Label)), guards
			if computed, ok := decl.Label.(ast.Expr); ok && path[len(path)-1] == Any {
				decided = slices.Concat(guards, g.inputs(s, computed))
			}
			g.add(declaration{path: path.with(presence), uses: decided, regular: decl.Constraint == token.ILLEGAL, conditional: conditional})
			g.value(s, path, decl.Value, decided)
		case *ast.LetClause:
			g.value(s, s.names[decl.Ident.Name], decl.Expr, nil)
		case *ast.EmbedDecl:
			g.value(s, at, decl.Expr, guards)
		case *ast.Comprehension:
			g.value(s, at, decl, guards)
		}
	}
}

// value reads an expression that gives the value at a path.
func (g *Graph) value(s *scope, at Path, expr ast.Expr, guards []Use) {
	switch x := expr.(type) {
	case *ast.StructLit:
		g.structure(s, at, x.Elts, guards, g.bodies[x])
	case *ast.ListLit:
		g.add(declaration{path: at.with(presence), uses: guards})
		for _, item := range x.Elts {
			g.value(s, at.with(Any), item, guards)
		}
	case *ast.ParenExpr:
		g.value(s, at, x.X, guards)
	case *ast.Alias:
		g.value(&scope{parent: s, names: map[string]Path{x.Ident.Name: at}}, at, x.Expr, guards)
	case *ast.Comprehension:
		g.comprehension(s, at, x, guards)
	case *ast.Ident, *ast.SelectorExpr, *ast.IndexExpr:
		target, indexes := g.reference(s, x)
		uses := slices.Concat(guards, indexes)
		if target != nil {
			use := Use{Target: target, Node: x, whole: true}
			g.Uses, uses = append(g.Uses, use), append(uses, use)
		}
		g.add(declaration{path: at, uses: uses, alias: target != nil})
	case *ast.BasicLit:
		g.add(declaration{path: at, uses: guards, literal: x})
	default:
		if operands := g.combined(s, expr); operands != nil {
			for _, operand := range operands {
				g.value(s, at, operand, guards)
			}
			return
		}
		g.add(declaration{path: at, uses: slices.Concat(guards, g.operands(s, expr))})
	}
}

// combined returns the values that an expression unifies, chooses among or closes, or nil.
func (g *Graph) combined(s *scope, expr ast.Expr) []ast.Expr {
	switch x := expr.(type) {
	case *ast.BinaryExpr:
		if x.Op == token.OR {
			g.alternatives[x.X], g.alternatives[x.Y] = true, true
		}
		if x.Op == token.AND || x.Op == token.OR {
			return []ast.Expr{x.X, x.Y}
		}
	case *ast.UnaryExpr:
		if x.Op == token.MUL {
			return []ast.Expr{x.X}
		}
	case *ast.PostfixExpr:
		return []ast.Expr{x.X}
	case *ast.CallExpr:
		if name, ok := x.Fun.(*ast.Ident); ok && name.Name == "close" {
			if _, shadowed := s.lookup(name.Name); !shadowed {
				return x.Args
			}
		}
	}
	return nil
}

func (g *Graph) comprehension(s *scope, at Path, x *ast.Comprehension, guards []Use) {
	outer := s
	for _, clause := range x.Clauses {
		switch clause := clause.(type) {
		case *ast.IfClause:
			guards = slices.Concat(guards, g.inputs(s, clause.Condition))
		case *ast.LetClause:
			s = &scope{parent: s, names: map[string]Path{clause.Ident.Name: g.place(s, clause.Expr)}}
		case *ast.ForClause:
			items := g.place(s, clause.Source).with(Any)
			guards = slices.Concat(guards, []Use{{Target: items.with(presence), Node: clause.Source}})
			s = &scope{parent: s, names: map[string]Path{clause.Value.Name: items}}
			if clause.Key != nil {
				s.names[clause.Key.Name] = items.with(presence)
			}
		}
	}
	g.add(declaration{path: at.with(presence), uses: guards})
	g.bodies[x.Value] = true
	g.value(s, at, x.Value, guards)
	if x.Fallback != nil {
		g.structure(outer, at, x.Fallback.Body.Elts, guards, true)
	}
}

// place gives an expression a path of its own.
func (g *Graph) place(s *scope, expr ast.Expr) Path {
	at := Path{g.fresh()}
	g.value(s, at, expr, nil)
	return at
}

// inputs returns a use of all of an expression's value.
func (g *Graph) inputs(s *scope, expr ast.Expr) []Use {
	return []Use{{Target: g.place(s, expr), Node: expr}}
}

// operands returns uses of the expressions directly within a computation.
func (g *Graph) operands(s *scope, expr ast.Expr) []Use {
	var uses []Use
	ast.Walk(expr, func(n ast.Node) bool {
		operand, ok := n.(ast.Expr)
		if _, isLiteral := n.(*ast.BasicLit); ok && operand != expr && !isLiteral {
			uses = append(uses, g.inputs(s, operand)...)
		}
		return n == ast.Node(expr)
	}, nil)
	return uses
}

// reference returns what a chain of selectors refers to, or nil for a builtin or an import,
// and the uses in its indexes.
func (g *Graph) reference(s *scope, expr ast.Expr) (Path, []Use) {
	var base ast.Expr
	var indexes []Use
	label := Any
	switch x := expr.(type) {
	case *ast.Ident:
		path, _ := s.lookup(x.Name)
		return path, nil
	case *ast.SelectorExpr:
		base, label = x.X, labelName(x.Sel)
	case *ast.IndexExpr:
		base = x.X
		if text, ok := x.Index.(*ast.BasicLit); ok && text.Kind == token.STRING {
			label, _ = literal.Unquote(text.Value)
		} else {
			indexes = g.inputs(s, x.Index)
		}
	default:
		return g.place(s, expr), nil
	}
	path, more := g.reference(s, base)
	if path != nil {
		path = path.with(label)
	}
	return path, append(indexes, more...)
}
