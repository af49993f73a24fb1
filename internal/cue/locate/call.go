package locate

import (
	"math/bits"
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

// A helper is a struct that reads a field of its own, its parameter. A call unifies it with a
// struct that gives that field a value, the argument: #Service & {#port: 80}.

// Call is the argument that a value comes from.
type Call struct {
	Argument Spot
	// Copied is set where the value is the argument, and not computed from it.
	Copied bool
	// Constant is set where the argument is written out, and refers to nothing.
	Constant bool
	// Typed is set where the parameter declares a single type.
	Typed bool
	// Rejected is set where the argument does not satisfy the parameter.
	Rejected bool
}

// Call returns the argument behind the value at path below v, if a helper sets that value at
// the given place. Of several arguments it picks one that is rejected, or else the first.
func (l *Locator) Call(v cue.Value, path fieldpath.Path, at source.Place) (Call, bool) {
	for _, step := range path {
		v, _ = v.Default()
		v = l.step(v, step)
	}
	if !v.Exists() {
		return Call{}, false
	}
	for _, part := range declarations(v) {
		if spans(part.Source(), at) {
			return l.callBehind(part, 0)
		}
	}
	return Call{}, false
}

// CallOfCondition returns the argument that a helper tests in the conditions around a place, such
// as a call of error. path leads from v to the value that the conditions are in.
func (l *Locator) CallOfCondition(v cue.Value, path fieldpath.Path, files []*ast.File, at source.Place) (Call, bool) {
	around := []cue.Value{v}
	for _, step := range path {
		v = l.step(v, step)
		around = append(around, v)
	}
	for _, ident := range testedNames(files, at) {
		helper, inStruct := ident.Scope.(*ast.StructLit)
		if !inStruct {
			continue
		}
		for _, outer := range slices.Backward(around) {
			if call, ok := l.callFor(l.step(outer, fieldpath.Step{Key: ident.Name}), helper, 0); ok {
				return call, true
			}
		}
	}
	return Call{}, false
}

// testedNames returns the identifiers in the clauses of the innermost comprehension around a place.
func testedNames(files []*ast.File, at source.Place) (names []*ast.Ident) {
	var innermost *ast.Comprehension
	for _, file := range files {
		ast.Walk(file, func(n ast.Node) bool {
			if c, ok := n.(*ast.Comprehension); ok && spans(c, at) {
				innermost = c
			}
			return file.Filename == at.File
		}, nil)
	}
	if innermost == nil {
		return nil
	}
	for _, clause := range innermost.Clauses {
		ast.Walk(clause, func(n ast.Node) bool {
			if ident, ok := n.(*ast.Ident); ok {
				names = append(names, ident)
			}
			return true
		}, nil)
	}
	return names
}

func spans(n ast.Node, at source.Place) bool {
	return n != nil && n.Pos().Filename() == at.File && n.Pos().Line() <= at.Line && at.Line <= n.End().Line()
}

// callBehind follows an expression to the first argument that it reads.
func (l *Locator) callBehind(v cue.Value, hops int) (Call, bool) {
	if hops > maxHops {
		return Call{}, false
	}
	switch expr := expression(v.Source()).(type) {
	case *ast.Ident:
		if _, isLet := expr.Node.(*ast.LetClause); isLet {
			return l.callBehind(Dereference(v), hops+1)
		}
		return l.callOf(v, expr, hops)
	case *ast.SelectorExpr:
		return l.callOfPart(v, expr, hops)
	case *ast.Interpolation, *ast.BinaryExpr, *ast.UnaryExpr, *ast.CallExpr, *ast.IndexExpr:
		return l.callOfOperands(v, hops)
	}
	return Call{}, false
}

func (l *Locator) callOfOperands(v cue.Value, hops int) (first Call, found bool) {
	op, operands := v.Expr()
	for _, operand := range operands {
		call, ok := l.callBehind(operand, hops+1)
		call.Copied = call.Copied && op == cue.AndOp
		switch {
		case ok && call.Rejected:
			return call, true
		case ok && !found:
			first, found = call, true
		case !ok && operand.Err() != nil:
			return Call{}, false // the helper fails whatever it is given
		}
	}
	return first, found
}

// callOfPart follows a field of a parameter into the struct that the call writes out.
func (l *Locator) callOfPart(v cue.Value, selector *ast.SelectorExpr, hops int) (Call, bool) {
	op, operands := v.Expr()
	if op != cue.SelectorOp {
		return Call{}, false
	}
	call, ok := l.callBehind(operands[0], hops+1)
	if !ok {
		return Call{}, false
	}
	name, _, _ := ast.LabelName(selector.Sel)
	var inner Spot
	descend(expression(call.Argument.Node), fieldpath.New(name), 0, &inner)
	if inner.Node == nil {
		// The argument is a reference, perhaps to the whole spec, and the helper chooses from it.
		return call, call.Constant
	}
	call.Argument = inner
	call.Constant = isConstant(inner.Node)
	return call, true
}

// callOf returns the argument for the parameter that ident names, if it names one.
func (l *Locator) callOf(v cue.Value, ident *ast.Ident, hops int) (Call, bool) {
	helper, inStruct := ident.Scope.(*ast.StructLit)
	if !inStruct || l.isBorrowed(v) {
		return Call{}, false
	}
	return l.callFor(referent(v), helper, hops)
}

// callFor returns the argument among the declarations of a parameter: one outside the helper.
func (l *Locator) callFor(parameter cue.Value, helper *ast.StructLit, hops int) (Call, bool) {
	if !parameter.Exists() {
		return Call{}, false
	}
	var call Call
	var argument cue.Value
	for _, part := range declarations(parameter) {
		field, ok := part.Source().(*ast.Field)
		switch {
		case !ok:
		case contains(helper, field):
			call.Typed = call.Typed || bits.OnesCount(uint(part.IncompleteKind())) == 1
		case l.Own(Node(field).File) && !isConstraint(field) && (!argument.Exists() || part.IsConcrete()):
			argument = part
		}
	}
	if !argument.Exists() {
		return Call{}, false
	}
	call.Argument = Spot{Node: argument.Source(), Exact: true}
	call.Copied = true
	call.Constant = isConstant(argument.Source())
	call.Rejected = parameter.Err() != nil

	// A helper may hand its own argument on to another.
	outer, ok := l.callBehind(argument, hops+1)
	if ok && outer.Copied {
		outer.Typed = call.Typed
		outer.Rejected = outer.Rejected || call.Rejected
		return outer, true
	}
	return call, true
}

// referent returns the field that a reference names. Dereference would go on to what that refers to.
func referent(reference cue.Value) cue.Value {
	root, path := reference.ReferencePath()
	if !root.Exists() {
		return cue.Value{}
	}
	return root.LookupPath(path)
}

func (l *Locator) isBorrowed(v cue.Value) bool {
	root, reference := v.ReferencePath()
	return root.Exists() && l.Borrowed != nil && l.Borrowed(reference)
}

func contains(outer, inner ast.Node) bool {
	return outer.Pos().Filename() == inner.Pos().Filename() &&
		outer.Pos().Offset() <= inner.Pos().Offset() && inner.Pos().Offset() < outer.End().Offset()
}

func isConstant(n ast.Node) bool {
	constant := true
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		switch x := n.(type) {
		case *ast.Field:
			ast.Walk(x.Value, visit, nil) // a label is no reference
			return false
		case *ast.Ident:
			constant = false
		}
		return constant
	}
	ast.Walk(n, visit, nil)
	return constant
}

// expression returns the expression that a value's source holds.
func expression(n ast.Node) ast.Node {
	for {
		switch x := n.(type) {
		case *ast.Field:
			n = x.Value
		case *ast.ParenExpr:
			n = x.X
		case *ast.LetClause:
			n = x.Expr
		default:
			return n
		}
	}
}

// Dereference returns what v refers to, or v. CUE panics where that is the variable of a loop.
func Dereference(v cue.Value) (target cue.Value) {
	defer func() {
		if recover() != nil {
			target = v
		}
	}()
	return cue.Dereference(v)
}
