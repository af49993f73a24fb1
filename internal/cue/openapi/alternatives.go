package openapi

import (
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/data/source"
)

const scalarKinds = cue.NullKind | cue.BoolKind | cue.NumberKind | cue.StringKind | cue.BytesKind

// alternative is one branch of a value once every disjunction is multiplied out.
type alternative struct {
	kinds cue.Kind
	// constant exists where the branch is one scalar.
	constant cue.Value
	terms    []term
	// parts unify to the branch. They are kept as large as possible, so that CUE itself
	// decides which fields a struct has.
	parts    []cue.Value
	literals []ast.Node
	// values holds the value of each of literals.
	values []cue.Value
	// computed is set where the branch is a value taken from other fields.
	computed bool
	// named is set where the branch comes from a definition, or from close.
	named bool
	// besideDefault is set where the branch is part of a disjunction that has a default.
	besideDefault bool
	// intOrString is set where the branch is one side of a Quantity or an IntOrString.
	intOrString bool
}

// term is a bound, such as >=1, or a validator, such as strings.MinRunes(1).
type term struct {
	value cue.Value
	op    cue.Op
	name  string
	args  []cue.Value
	at    source.Place
}

// dependency is a reference from one field of the input to another.
type dependency struct {
	at    source.Place
	reads string
	// computes is set where it gives a value or a default rather than a constraint.
	computes bool
}

// reading takes one value apart, and notes what it passes on the way.
type reading struct {
	t *translator
	// direct holds the value's own declarations, referenced those of the definitions it names.
	direct, referenced []*ast.Field
	references         int
	dependencies       []dependency
	undefined          []undefined
	// disjunctions counts those around the part that is being read.
	disjunctions int
	// union is the place of the first disjunction.
	union source.Place
	// skipped is set where a declaration under a condition on the input was left out.
	skipped  bool
	steps    int
	overflow bool
}

var unconstrained = []alternative{{kinds: cue.TopKind}}

func (a alternative) isAny() bool { return a.kinds|cue.NullKind == cue.TopKind }

func (a alternative) whole() cue.Value {
	if len(a.parts) == 0 {
		return cue.Value{}
	}
	v := a.parts[0]
	for _, part := range a.parts[1:] {
		v = v.Unify(part)
	}
	if v.Err() != nil {
		// CUE evaluates the value of a pattern out of context, and may take an embedding there
		// to forbid its neighbours. Unifying evaluates it afresh.
		v = v.Unify(v.Context().CompileString("_"))
	}
	return v
}

// all returns the alternatives of a unification.
func (r *reading) all(conjuncts []cue.Value, at source.Place, depth int) []alternative {
	product := unconstrained
	for _, conjunct := range conjuncts {
		var next []alternative
		for _, b := range r.read(conjunct, at, depth+1) {
			for _, a := range product {
				if both, ok := unify(a, b); ok {
					next = append(next, both)
				}
			}
			if len(next) > maxAlternatives {
				r.overflow = true
				return nil
			}
		}
		product = next
	}
	return product
}

func unify(a, b alternative) (alternative, bool) {
	kinds := a.kinds & b.kinds
	if kinds == cue.BottomKind || (a.constant.Exists() && b.constant.Exists() && !a.constant.Equals(b.constant)) {
		return alternative{}, false
	}
	if !a.constant.Exists() {
		a.constant = b.constant
	}
	return alternative{
		kinds:         kinds,
		constant:      a.constant,
		computed:      a.computed || b.computed,
		named:         a.named || b.named,
		besideDefault: a.besideDefault || b.besideDefault,
		intOrString:   a.intOrString || b.intOrString,
		terms:         slices.Concat(a.terms, b.terms),
		parts:         slices.Concat(a.parts, b.parts),
		literals:      slices.Concat(a.literals, b.literals),
		values:        slices.Concat(a.values, b.values),
	}, true
}

// read returns the alternatives of v. at is the nearest place of the author's that led here.
func (r *reading) read(v cue.Value, at source.Place, depth int) []alternative {
	r.steps++
	if depth > 16*maxDepth || r.steps > 10*maxAlternatives {
		r.overflow = true
		return nil
	}
	src := v.Source()
	if field, ok := src.(*ast.Field); ok {
		if r.t.scope.conditional[field] {
			r.skipped = true
			return unconstrained
		}
		if r.references == 0 {
			r.direct = append(r.direct, field)
		} else {
			r.referenced = append(r.referenced, field)
		}
	}
	expr := expression(src)
	at = r.t.place(expr).Or(at)
	if reads := r.t.scope.operand(expr); reads != "" {
		return r.dependent(v, expr, reads, at)
	}
	if reads := r.t.scope.inDefault(expr); reads != "" {
		r.dependencies = append(r.dependencies, dependency{at: at, reads: reads, computes: true})
	}
	if u := r.undefinedIn(v, expr); u != nil {
		r.undefined = append(r.undefined, *u)
		return unconstrained
	}
	found := r.operation(v, expr, at, depth)
	switch expr.(type) {
	case *ast.StructLit, *ast.ListLit:
		found = slices.Clone(found)
		for i := range found {
			found[i].literals = append(slices.Clip(found[i].literals), expr)
			found[i].values = append(slices.Clip(found[i].values), v)
		}
	}
	if r.t.isImported(expr) {
		return asIntOrString(found)
	}
	return found
}

func (r *reading) operation(v cue.Value, expr ast.Node, at source.Place, depth int) []alternative {
	if target := locate.Dereference(v); target != v {
		return r.follow(target, at, depth)
	}
	op, args := v.Expr()
	switch {
	case op == cue.AndOp:
		var found []alternative
		if last := len(args) - 1; hasOwnFields(expr) {
			// A struct with embeddings. Its own fields come last, as a value with no syntax.
			for _, a := range r.all(args[:last], at, depth) {
				if both, ok := unify(a, alternative{kinds: cue.StructKind, parts: args[last:]}); ok {
					found = append(found, both)
				}
			}
		} else {
			found = r.all(args, at, depth)
		}
		return asOnePart(found, v)
	case op == cue.OrOp:
		r.union = r.union.Or(at)
		var found []alternative
		r.disjunctions++
		for _, arg := range args {
			found = append(found, r.read(arg, at, depth+1)...)
		}
		r.disjunctions--
		return markDefault(found, v, expr)
	case op == cue.NoOp && len(args) == 1 && args[0] != v:
		return markDefault(r.read(args[0], at, depth+1), v, expr) // what is left of a disjunction that covers its own default
	case op == cue.SpreadOp:
		return r.read(args[0], at, depth+1)
	case op == cue.SelectorOp:
		if target := selected(args[0], args[1]); target.Exists() { // a struct that only embeds a reference
			return r.follow(target, at, depth)
		}
	case op == cue.CallOp && builtinName(args[0]) == "close":
		return asOnePart(named(r.read(args[1], at, depth+1)), v)
	}
	return r.leaf(term{value: v, op: op, args: args, at: at}, expr, depth)
}

// asOnePart lets v stand for its only alternative, unless v also holds a default: asked for its
// fields or items, CUE would give those of the default.
func asOnePart(found []alternative, v cue.Value) []alternative {
	if len(found) != 1 || found[0].besideDefault {
		return found
	}
	only := found[0]
	only.parts = []cue.Value{v}
	return []alternative{only}
}

// markDefault asks the syntax too, since CUE forgets the mark if only the default is complete.
func markDefault(found []alternative, disjunction cue.Value, expr ast.Node) []alternative {
	_, hasDefault := disjunction.Default()
	if !hasDefault && !marksDefault(expr) {
		return found
	}
	found = slices.Clone(found)
	for i := range found {
		found[i].besideDefault = true
	}
	return found
}

func (r *reading) follow(target cue.Value, at source.Place, depth int) []alternative {
	r.references++
	defer func() { r.references-- }()
	found := r.read(target, at, depth+1)
	path := target.Path().Selectors()
	if !slices.ContainsFunc(path, cue.Selector.IsDefinition) {
		return found
	}
	return named(asKubernetesType(path[len(path)-1].String(), found))
}

func named(alternatives []alternative) []alternative {
	alternatives = slices.Clone(alternatives)
	for i := range alternatives {
		alternatives[i].named = true
	}
	return alternatives
}

func selected(parent, label cue.Value) cue.Value {
	name, _ := label.String()
	for fields, err := locate.Dereference(parent).Fields(cue.All()); err == nil && fields.Next(); {
		if fields.Selector().String() == name {
			return fields.Value()
		}
	}
	return cue.Value{}
}

// leaf returns the alternative, if any, for a value that is no unification or disjunction.
func (r *reading) leaf(c term, expr ast.Node, depth int) []alternative {
	v := c.value
	a := alternative{kinds: v.IncompleteKind(), parts: []cue.Value{v}}
	if c.op == cue.CallOp {
		c.name = builtinName(c.args[0])
		c.args = c.args[1:]
	}
	_, isBottom := expr.(*ast.BottomLit)
	_, isStruct := expr.(*ast.StructLit)
	_, isIdent := expr.(*ast.Ident)
	_, isList := expr.(*ast.ListLit)
	switch {
	case isBottom || c.name == "error":
		return nil
	case a.kinds == cue.BottomKind && isIdent && isNotAllowed(v.Err()):
		return nil // the type of an optional field that a closed struct shuts out
	case v.Kind()&scalarKinds != 0:
		a.constant = v
	case isBound(c.op) && len(c.args) == 1:
		a.terms = []term{c}
	case c.op == cue.CallOp && v.Kind() == cue.BottomKind:
		a.terms = []term{c}
	case v.Kind() == cue.StructKind || v.Kind() == cue.ListKind:
	case isList:
		a.kinds = cue.ListKind
	case a.kinds == cue.BottomKind && expr == nil && isUnset(v):
		a.computed = true // it has no value now, and the other alternatives say what its type is
	case a.kinds == cue.BottomKind && (isStruct || expr == nil) && hasFields(v):
		a.kinds = cue.StructKind // incomplete, as with a condition on a field that has no default
	case c.op == cue.NoOp && strings.HasSuffix(fmt.Sprint(v), "()"):
		c.name = builtinName(v)
		c.args = nil
		a.terms = []term{c}
	case (isStruct || expr == nil) && a.kinds != cue.BottomKind && c.op == cue.NoOp:
		// Braces around a scalar. Only evaluation takes them off.
		if op, args := v.Eval().Expr(); op == cue.AndOp {
			return r.all(args, c.at, depth)
		} else if op != cue.NoOp {
			return r.leaf(term{value: v, op: op, args: args, at: c.at}, nil, depth)
		}
	case c.op != cue.NoOp || a.kinds == cue.BottomKind:
		a.terms = []term{c}
	}
	switch {
	case a.kinds == cue.BottomKind:
		a.kinds = cue.TopKind
	case strings.HasPrefix(c.name, "net."):
		a.kinds &= cue.StringKind // they also take lists of bytes, which no API means
	case c.name == "matchN":
		if union, ok := r.scalarUnion(c, depth); ok {
			return union
		}
		a.kinds = r.matchedKinds(c, depth)
	}
	return []alternative{a}
}

func hasFields(v cue.Value) bool {
	_, err := v.Fields(cue.Optional(true))
	return err == nil
}

// isUnset reports whether v is what a reference to an optional or a required field gives.
func isUnset(v cue.Value) bool {
	fields, err := v.Fields(cue.All())
	return err == nil && !fields.Next() && v.Source() == nil
}

// dependent returns what is known of an expression that reads another field: its kinds.
func (r *reading) dependent(v cue.Value, expr ast.Node, reads string, at source.Place) []alternative {
	a := alternative{kinds: v.IncompleteKind(), computed: !isConstraint(expr)}
	if _, ok := expr.(*ast.Interpolation); ok {
		a.kinds = cue.StringKind
	} else if a.kinds == cue.BottomKind || a.kinds&^scalarKinds != 0 {
		a.kinds = cue.TopKind
	}
	r.dependencies = append(r.dependencies, dependency{at: at, reads: reads, computes: a.computed})
	return []alternative{a}
}

func isBound(op cue.Op) bool {
	return slices.Contains([]cue.Op{
		cue.LessThanOp, cue.LessThanEqualOp, cue.GreaterThanOp, cue.GreaterThanEqualOp,
		cue.EqualOp, cue.NotEqualOp, cue.RegexMatchOp, cue.NotRegexMatchOp,
	}, op)
}

// builtinName returns a name like list.MinItems, whatever the package was imported as.
func builtinName(function cue.Value) string { return strings.TrimSuffix(fmt.Sprint(function), "()") }
