// Package refs follows references through a package's syntax, without evaluating it. It sees
// every branch, including those that no input at hand would take.
package refs

import (
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"

	"github.com/cuegate/cuegate/internal/renderer"
)

// Path leads from the root of the package to a value.
type Path []string

const (
	// Any stands for a label or an index that is computed.
	Any = renderer.Any
	// presence, after a path, stands for whether the field exists, rather than for its value.
	presence = "\x00presence"
)

func (p Path) with(labels ...string) Path { return slices.Concat(p, labels) }

func (p Path) key() string { return strings.Join(p, "\x01") }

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
	// decides means that the value only chooses among others, as a condition or an index does.
	decides bool
}

// declaration says what one declaration of a value refers to.
type declaration struct {
	path Path
	uses []Use
	// expr gives the value, within scope. It is nil for a presence.
	expr  ast.Expr
	scope *scope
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
	Uses []Use
	// alternatives holds the operands of disjunctions.
	alternatives map[ast.Expr]bool
}
