package secretflow

import (
	"fmt"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/cuegate/cuegate/internal/data/secrets"
)

// embedded holds what is secret because of the words before it, as in ["--password", x] or
// "postgres://app:\(x)@db". Each computed part is spelled as a made-up word, to see whether that is taken for a secret.
type embedded struct {
	computed map[ast.Expr]bool
	// literals holds the credentials in the items of lists.
	literals map[*ast.BasicLit][]string
}

func findEmbedded(files []*ast.File) embedded {
	e := embedded{computed: map[ast.Expr]bool{}, literals: map[*ast.BasicLit][]string{}}
	commands := map[*ast.ListLit]*ast.ListLit{}
	for _, file := range files {
		ast.Walk(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.StructLit:
				commands[listField(node, "args")] = listField(node, "command")
			case *ast.ListLit:
				e.readList(commands[node], node)
			case *ast.Interpolation:
				e.readText(node)
			case *ast.BinaryExpr:
				if node.Op == token.ADD {
					e.readText(node)
				}
			}
			return true
		}, nil)
	}
	return e
}

func listField(fields *ast.StructLit, name string) *ast.ListLit {
	for _, decl := range fields.Elts {
		field, isField := decl.(*ast.Field)
		if !isField {
			continue
		}
		if label, _, _ := ast.LabelName(field.Label); label == name {
			list, _ := field.Value.(*ast.ListLit)
			return list
		}
	}
	return nil
}

func (e embedded) readText(expr ast.Expr) {
	var s speller
	for _, secret := range secrets.Embedded(s.spell(expr)) {
		e.mark(s, secret)
	}
}

// readList reads a list as a command line. command, which may be nil, holds the words before it.
func (e embedded) readList(command, list *ast.ListLit) {
	var s speller
	var words []string
	if command != nil {
		for _, item := range command.Elts {
			words = append(words, s.spell(item))
		}
	}
	for _, item := range list.Elts {
		words = append(words, s.spell(item))
		spellings := secrets.Argument(words)
		if len(spellings) == 0 {
			continue
		}
		if literal, isLiteral := item.(*ast.BasicLit); isLiteral {
			e.literals[literal] = spellings
		}
		e.mark(s, spellings[0])
	}
}

// mark notes the computed parts of a secret.
func (e embedded) mark(s speller, secret string) {
	for i, part := range s.parts {
		if strings.Contains(secret, standIn(i)) {
			e.markValues(part)
		}
	}
}

// markValues notes the declarations that an expression comes down to.
func (e embedded) markValues(expr ast.Expr) {
	e.computed[expr] = true
	switch x := expr.(type) {
	case *ast.ParenExpr:
		e.markValues(x.X)
	case *ast.UnaryExpr:
		e.markValues(x.X)
	case *ast.BinaryExpr:
		e.markValues(x.X)
		e.markValues(x.Y)
	}
}

// speller writes an expression as text, with a stand-in for each part that is computed.
type speller struct{ parts []ast.Expr }

// standIn looks like a name, so that its look alone makes it no secret.
func standIn(i int) string { return fmt.Sprintf("zq_%d_zq", i) }

func (s *speller) spell(expr ast.Expr) string {
	switch x := expr.(type) {
	case *ast.BasicLit:
		return text(x)
	case *ast.Interpolation:
		var all strings.Builder
		for _, element := range x.Elts {
			all.WriteString(s.spell(element))
		}
		return all.String()
	case *ast.BinaryExpr:
		if x.Op == token.ADD {
			return s.spell(x.X) + s.spell(x.Y)
		}
	}
	// After -p, a port is told from a password by its value.
	if isPort(expr) {
		return "80"
	}
	s.parts = append(s.parts, expr)
	return standIn(len(s.parts) - 1)
}

func isPort(expr ast.Expr) bool {
	name := ""
	switch x := expr.(type) {
	case *ast.Ident:
		name = x.Name
	case *ast.SelectorExpr:
		name, _, _ = ast.LabelName(x.Sel)
	}
	return strings.HasSuffix(strings.ToLower(name), "port")
}
