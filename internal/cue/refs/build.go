package refs

import (
	"fmt"
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/token"
)

type builder struct {
	*Graph
	// anonymous counts the values that are no field.
	anonymous int
	// bodies holds the structs of comprehensions.
	bodies map[ast.Expr]bool
}

// scope maps names to paths.
type scope struct {
	parent *scope
	names  map[string]Path
	// at and decls are set for the scope of a struct.
	at    Path
	decls []ast.Decl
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
	b := &builder{Graph: &Graph{byRoot: map[string][]declaration{}, alternatives: map[ast.Expr]bool{}}, bodies: map[ast.Expr]bool{}}
	top := &scope{names: map[string]Path{}}
	for _, file := range files {
		b.declareNames(top, nil, file.Decls)
	}
	for _, file := range files {
		b.structure(top, nil, file.Decls, nil, false)
	}
	return b.Graph
}

func (b *builder) add(d declaration) {
	root := ""
	if len(d.path) > 0 {
		root = d.path[0]
	}
	b.byRoot[root] = append(b.byRoot[root], d)
}

// fresh returns a label for a value that is no field.
func (b *builder) fresh() string {
	b.anonymous++
	return fmt.Sprintf("\x00%d", b.anonymous)
}

func labelName(label ast.Label) string {
	if name, _, err := ast.LabelName(label); err == nil {
		return name
	}
	return Any
}

func (b *builder) declareNames(s *scope, at Path, decls []ast.Decl) {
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
			s.names[decl.Ident.Name] = at.with(b.fresh())
		}
	}
}

// structure reads the body of a struct. guards are what decides whether it is there at all.
func (b *builder) structure(outer *scope, at Path, decls []ast.Decl, guards []Use, conditional bool) {
	s := &scope{parent: outer, names: map[string]Path{}, at: at, decls: decls}
	b.declareNames(s, at, decls)
	for _, decl := range decls {
		switch decl := decl.(type) {
		case *ast.Field:
			path := at.with(labelName(decl.Label))
			decided := guards
			if computed, ok := decl.Label.(ast.Expr); ok && path[len(path)-1] == Any {
				decided = slices.Concat(guards, b.inputs(s, computed))
			}
			b.add(declaration{path: path.with(presence), uses: decided, regular: decl.Constraint == token.ILLEGAL, conditional: conditional})
			b.value(s, path, decl.Value, decided)
		case *ast.LetClause:
			b.value(s, s.names[decl.Ident.Name], decl.Expr, nil)
		case *ast.EmbedDecl:
			b.value(s, at, decl.Expr, guards)
		case *ast.Comprehension:
			b.value(s, at, decl, guards)
		}
	}
}

// value reads an expression that gives the value at a path.
func (b *builder) value(s *scope, at Path, expr ast.Expr, guards []Use) {
	switch x := expr.(type) {
	case *ast.StructLit:
		b.structure(s, at, x.Elts, guards, b.bodies[x])
	case *ast.ListLit:
		b.add(declaration{path: at.with(presence), uses: guards})
		for _, item := range x.Elts {
			b.value(s, at.with(Any), item, guards)
		}
	case *ast.ParenExpr:
		b.value(s, at, x.X, guards)
	case *ast.Alias:
		b.value(&scope{parent: s, names: map[string]Path{x.Ident.Name: at}}, at, x.Expr, guards)
	case *ast.Comprehension:
		b.comprehension(s, at, x, guards)
	case *ast.Ident, *ast.SelectorExpr, *ast.IndexExpr:
		target, indexes := b.reference(s, x)
		uses := deciding(slices.Concat(guards, indexes))
		if target != nil {
			use := Use{Target: target, Node: x, whole: true}
			b.Uses, uses = append(b.Uses, use), append(uses, use)
		}
		b.add(declaration{path: at, uses: uses, alias: target != nil, expr: x, scope: s})
	case *ast.BasicLit:
		b.add(declaration{path: at, uses: deciding(guards), literal: x, expr: x, scope: s})
	default:
		if operands := b.combined(s, expr); operands != nil {
			for _, operand := range operands {
				b.value(s, at, operand, guards)
			}
			return
		}
		b.add(declaration{path: at, uses: slices.Concat(deciding(guards), b.operands(s, expr)), expr: expr, scope: s})
	}
}

// combined returns the values that an expression unifies, chooses among or closes, or nil.
func (b *builder) combined(s *scope, expr ast.Expr) []ast.Expr {
	switch x := expr.(type) {
	case *ast.BinaryExpr:
		if x.Op == token.OR {
			b.alternatives[x.X], b.alternatives[x.Y] = true, true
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

func (b *builder) comprehension(s *scope, at Path, x *ast.Comprehension, guards []Use) {
	outer := s
	for _, clause := range x.Clauses {
		switch clause := clause.(type) {
		case *ast.IfClause:
			guards = slices.Concat(guards, b.inputs(s, clause.Condition))
		case *ast.LetClause:
			s = &scope{parent: s, names: map[string]Path{clause.Ident.Name: b.place(s, clause.Expr)}}
		case *ast.ForClause:
			items := b.place(s, clause.Source).with(Any)
			guards = slices.Concat(guards, []Use{{Target: items.with(presence), Node: clause.Source}})
			s = &scope{parent: s, names: map[string]Path{clause.Value.Name: items}}
			if clause.Key != nil {
				s.names[clause.Key.Name] = items.with(presence)
			}
		}
	}
	b.add(declaration{path: at.with(presence), uses: guards})
	b.bodies[x.Value] = true
	b.value(s, at, x.Value, guards)
	if x.Fallback != nil {
		b.structure(outer, at, x.Fallback.Body.Elts, guards, true)
	}
}

// place gives an expression a path of its own.
func (b *builder) place(s *scope, expr ast.Expr) Path {
	at := Path{b.fresh()}
	b.value(s, at, expr, nil)
	return at
}

// inputs returns a use of all of an expression's value.
func (b *builder) inputs(s *scope, expr ast.Expr) []Use {
	return []Use{{Target: b.place(s, expr), Node: expr}}
}

// operands returns uses of the expressions directly within a computation.
func (b *builder) operands(s *scope, expr ast.Expr) []Use {
	var uses []Use
	ast.Walk(expr, func(n ast.Node) bool {
		operand, ok := n.(ast.Expr)
		if _, isLiteral := n.(*ast.BasicLit); ok && operand != expr && !isLiteral {
			uses = append(uses, b.inputs(s, operand)...)
		}
		return n == ast.Node(expr)
	}, nil)
	return uses
}

// reference returns what a chain of selectors refers to, or nil for a builtin or an import,
// and the uses in its indexes.
func (b *builder) reference(s *scope, expr ast.Expr) (Path, []Use) {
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
			indexes = b.inputs(s, x.Index)
		}
	default:
		return b.place(s, expr), nil
	}
	path, more := b.reference(s, base)
	if path != nil {
		path = path.with(label)
	}
	return path, append(indexes, more...)
}
