package usage

import (
	"regexp"
	"strings"
	"unicode"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/token"
)

// walker gives each expression its class.
type walker struct {
	packages map[*build.Instance]*pkg
	// steps counts the expressions that have been walked.
	steps int
	// exported and escaped become whole, without and with their hidden fields.
	exported, escaped []*class
	// gaveUp is set by syntax that this package does not know.
	gaveUp bool
}

// scope binds names. A class is looked up only when it is needed, since an import is walked only then.
type scope struct {
	parent *scope
	names  map[string]func() *class
	// imports holds, in a file's scope, those of its names that are packages.
	imports map[string]*build.Instance
}

func (s *scope) child() *scope { return &scope{parent: s, names: map[string]func() *class{}} }

func (s *scope) bind(name *ast.Ident, c *class) {
	if name != nil {
		s.names[name.Name] = func() *class { return c }
	}
}

// declaring returns the innermost scope that has a name, or nil.
func (s *scope) declaring(name string) *scope {
	for s != nil && s.names[name] == nil {
		s = s.parent
	}
	return s
}

func (s *scope) lookup(name string) func() *class {
	if found := s.declaring(name); found != nil {
		return found.names[name]
	}
	return nil
}

// opaque returns the class of a value whose shape is not known.
func (w *walker) opaque() *class {
	c := &class{}
	w.escaped = append(w.escaped, c)
	return c
}

// consume is for an operand that is looked at as a whole.
func (w *walker) consume(s *scope, exprs ...ast.Expr) {
	for _, expr := range exprs {
		if expr != nil {
			w.escaped = append(w.escaped, w.expr(s, expr))
		}
	}
}

// labelOf returns a label that is written out.
func labelOf(l ast.Label) (_ label, isWritten bool) {
	name, isIdent, err := ast.LabelName(l)
	hidden := isIdent && strings.ContainsAny(name[:1], "_#")
	return label{name: name, hidden: hidden}, err == nil && (hidden || isASCII(name))
}

// isASCII rules out the names that Unicode can spell in two ways, which CUE may take for one.
func isASCII(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII })
}

func declareFields(s *scope, of *class, decls []ast.Decl) {
	for _, decl := range decls {
		field, ok := decl.(*ast.Field)
		if !ok {
			continue
		}
		l, _ := labelOf(field.Label)
		if _, isIdent, _ := ast.LabelName(field.Label); isIdent {
			s.names[l.name] = func() *class { return of.field(l) }
		}
	}
}

// structure reads the declarations of a struct into its class.
func (w *walker) structure(outer *scope, of *class, decls []ast.Decl) {
	s := outer.child()
	declareFields(s, of, decls)
	declareAliases(s, of, decls)
	w.declarations(s, of, decls)
}

func declareAliases(s *scope, of *class, decls []ast.Decl) {
	for _, decl := range decls {
		switch decl := decl.(type) {
		case *ast.LetClause:
			s.bind(decl.Ident, &class{})
		case *ast.Field:
			if alias, ok := decl.Label.(*ast.Alias); ok {
				s.bind(alias.Ident, fieldClass(of, decl.Label))
			}
		}
	}
}

func (w *walker) declarations(s *scope, of *class, decls []ast.Decl) {
	for _, decl := range decls {
		switch decl := decl.(type) {
		case *ast.Field:
			w.field(s, of, decl)
		case *ast.LetClause:
			merge(s.lookup(decl.Ident.Name)(), w.expr(s, decl.Expr))
		case *ast.EmbedDecl:
			merge(of, w.expr(s, decl.Expr))
		case *ast.Comprehension:
			merge(of, w.expr(s, decl))
		case *ast.Ellipsis:
			if decl.Type != nil {
				merge(of.anyField(), w.expr(s, decl.Type))
			}
		case *ast.Attribute, *ast.CommentGroup:
		default:
			w.gaveUp = true
		}
	}
}

func fieldClass(of *class, l ast.Label) *class {
	if written, ok := labelOf(l); ok {
		return of.field(written)
	}
	return of.anyField()
}

func (w *walker) field(s *scope, of *class, field *ast.Field) {
	if field.Alias != nil {
		w.gaveUp = true
	}
	c := fieldClass(of, field.Label)
	var name ast.Node = field.Label
	if alias, ok := name.(*ast.Alias); ok {
		name = alias.Expr
	}
	switch name := name.(type) {
	case *ast.Ident, *ast.BasicLit:
	case *ast.ListLit:
		for _, pattern := range name.Elts {
			if alias, ok := pattern.(*ast.Alias); ok {
				w.consume(s, alias.Expr)
				s = s.child()
				s.bind(alias.Ident, &class{})
			} else {
				w.consume(s, pattern)
			}
		}
	case ast.Expr:
		w.consume(s, name)
	}
	for _, attribute := range field.Attrs {
		if key, _ := attribute.Split(); key == "embed" {
			merge(c, w.opaque())
		}
	}
	merge(c, w.expr(s, field.Value))
}

func (w *walker) expr(s *scope, expr ast.Expr) *class {
	w.steps++
	c := &class{}
	switch x := expr.(type) {
	case *ast.BasicLit, *ast.BottomLit:
	case *ast.Ident:
		return w.ident(s, x)
	case *ast.ParenExpr:
		return w.expr(s, x.X)
	case *ast.PostfixExpr:
		return w.expr(s, x.X)
	case *ast.StructLit:
		w.structure(s, c, x.Elts)
	case *ast.ListLit:
		for _, item := range x.Elts {
			merge(c.anyField(), w.expr(s, item))
		}
	case *ast.Ellipsis:
		if x.Type != nil {
			return w.expr(s, x.Type)
		}
	case *ast.Alias:
		s = s.child()
		s.bind(x.Ident, c)
		merge(c, w.expr(s, x.Expr))
	case *ast.Comprehension:
		return w.comprehension(s, x)
	case *ast.SelectorExpr:
		return w.selector(s, x)
	case *ast.IndexExpr:
		return w.index(s, x)
	case *ast.SliceExpr:
		w.consume(s, x.Low, x.High)
		return w.expr(s, x.X)
	case *ast.Interpolation:
		w.consume(s, x.Elts...)
	case *ast.UnaryExpr:
		return w.unary(s, x)
	case *ast.BinaryExpr:
		return w.binary(s, x)
	case *ast.CallExpr:
		return w.call(s, x)
	default:
		w.gaveUp = true
	}
	return c
}

// basicType matches the predeclared names that say nothing of a value's parts.
var basicType = regexp.MustCompile(`^(__)?(_|null|bool|string|bytes|number|rune|u?int(8|16|32|64|128)?|float(32|64)?)$`)

func (w *walker) ident(s *scope, x *ast.Ident) *class {
	if found := s.lookup(x.Name); found != nil && x.Name != "_" {
		return found()
	}
	if !basicType.MatchString(x.Name) {
		w.gaveUp = true
	}
	return &class{}
}

func (w *walker) index(s *scope, x *ast.IndexExpr) *class {
	of := w.expr(s, x.X)
	if text, ok := x.Index.(*ast.BasicLit); ok && text.Kind == token.STRING {
		if name, err := literal.Unquote(text.Value); err == nil && isASCII(name) {
			return of.field(label{name: name})
		}
	}
	w.consume(s, x.Index)
	return of.anyField()
}

func isLiteral(expr ast.Expr) bool {
	switch expr.(type) {
	case *ast.BasicLit, *ast.BottomLit:
		return true
	}
	return false
}

func (w *walker) unary(s *scope, x *ast.UnaryExpr) *class {
	switch {
	case x.Op == token.MUL:
		return w.expr(s, x.X)
	case isLiteral(x.X):
		return &class{}
	}
	// A bound such as !=x compares all of what it is unified with.
	w.consume(s, x.X)
	return w.opaque()
}

func (w *walker) binary(s *scope, x *ast.BinaryExpr) *class {
	left, right := w.expr(s, x.X), w.expr(s, x.Y)
	switch {
	case x.Op == token.AND || x.Op == token.OR:
		merge(left, right)
		// Two values, and not a schema and a value: whether they agree depends on all their parts.
		if isValue(s, x.X) && isValue(s, x.Y) {
			w.exported = append(w.exported, left)
		}
		return left
	case isLiteral(x.X) || isLiteral(x.Y):
		// A struct or a list is told from a literal, or from an error, without looking into it.
	default:
		w.escaped = append(w.escaped, left, right)
	}
	return &class{}
}

// isValue reports whether an operand is a reference, and to something else than a definition.
func isValue(s *scope, expr ast.Expr) bool {
	switch x := expr.(type) {
	case *ast.Ident:
		return x.Name != "_" && s.lookup(x.Name) != nil && !strings.Contains(x.Name, "#")
	case *ast.SelectorExpr:
		l, _ := labelOf(x.Sel)
		return !l.hidden || !strings.Contains(l.name, "#")
	case *ast.IndexExpr:
		return true
	case *ast.ParenExpr:
		return isValue(s, x.X)
	case *ast.UnaryExpr:
		return x.Op == token.MUL && isValue(s, x.X)
	case *ast.BinaryExpr:
		return (x.Op == token.AND || x.Op == token.OR) && (isValue(s, x.X) || isValue(s, x.Y))
	}
	return false
}

func (w *walker) call(s *scope, x *ast.CallExpr) *class {
	name, isIdent := x.Fun.(*ast.Ident)
	predeclared := isIdent && s.lookup(name.Name) == nil
	switch {
	case !predeclared:
		w.consume(s, x.Fun)
	case len(x.Args) == 1 && name.Name == "close":
		return w.expr(s, x.Args[0])
	case len(x.Args) == 1 && name.Name == "len":
		w.expr(s, x.Args[0])
		return &class{}
	}
	w.consume(s, x.Args...)
	return w.opaque()
}

func (w *walker) comprehension(outer *scope, x *ast.Comprehension) *class {
	s := outer
	for _, clause := range x.Clauses {
		inner := s.child()
		switch clause := clause.(type) {
		case *ast.IfClause:
			w.consume(s, clause.Condition)
		case *ast.LetClause:
			inner.bind(clause.Ident, w.expr(s, clause.Expr))
		case *ast.ForClause:
			inner.bind(clause.Key, &class{})
			source := w.expr(s, clause.Source)
			// A loop over the keys alone does not make the fields alike.
			inner.names[clause.Value.Name] = source.anyField
		default:
			w.gaveUp = true
		}
		s = inner
	}
	c := w.expr(s, x.Value)
	if x.Fallback != nil {
		merge(c, w.expr(outer, x.Fallback.Body))
	}
	return c
}
