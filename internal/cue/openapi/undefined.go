package openapi

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/data/suggest"
)

// undefined is a selector with no value, such as corev1.Toleration or corev1.#Container.ports.
// CUE reports it only once an XR sets the field.
type undefined struct {
	selector *ast.SelectorExpr
	// reason completes "which".
	reason string
	remedy string
}

// undefinedIn returns such a selector in expr, whose value is v, if the author wrote one. Otherwise it returns nil.
func (r *reading) undefinedIn(v cue.Value, expr ast.Node) *undefined {
	selector, isSelector := expr.(*ast.SelectorExpr)
	if !isSelector || r.t.place(selector).IsZero() || !isInType(selector) || v.Err() == nil {
		return nil
	}
	name, _, _ := ast.LabelName(selector.Sel)
	// In a disjunction, a missing value is a way to fall back, as in *#Defaults.port | 80.
	if r.disjunctions > 0 && !strings.HasPrefix(name, "#") {
		return nil
	}
	op, args := v.Expr()
	if op != cue.SelectorOp {
		return nil
	}
	labels, isKnown := labelsOf(locate.Dereference(args[0]))
	if !isKnown {
		return r.undefinedIn(args[0], selector.X)
	}
	label, isDeclared := labels[name]
	switch {
	case !isDeclared:
		return &undefined{
			selector: selector,
			reason:   "is not defined" + suggest.DidYouMean(name, slices.Collect(maps.Keys(labels))),
			remedy:   "use a name that " + printed(selector.X) + " declares, with its # if it is a definition",
		}
	case label.IsConstraint():
		return &undefined{
			selector: selector,
			reason:   "is declared with ? or !, and so has no value",
			remedy:   "repeat the type of " + name + " here",
		}
	}
	return nil
}

// isInType reports whether a path starts at a definition or an import. The input may add to any other value.
func isInType(path ast.Expr) bool {
	switch x := path.(type) {
	case *ast.SelectorExpr:
		return isInType(x.X)
	case *ast.Ident:
		_, isImport := x.Node.(*ast.ImportSpec)
		return isImport || strings.HasPrefix(strings.TrimPrefix(x.Name, "_"), "#")
	}
	return false
}

// labelsOf returns a struct's labels by name. They are not known while the struct is incomplete.
func labelsOf(v cue.Value) (labels map[string]cue.Selector, isKnown bool) {
	fields, err := v.Fields(cue.All())
	if err != nil || v.Err() != nil {
		return nil, false
	}
	labels = map[string]cue.Selector{}
	for fields.Next() {
		label := fields.Selector()
		name := strings.TrimRight(label.String(), "?!")
		if label.IsString() {
			name = label.Unquoted()
		}
		labels[name] = label
	}
	return labels, true
}

func (t *translator) reportUndefined(s site, u undefined) {
	message := fmt.Sprintf("%s refers to %s, which %s", s.path, printed(u.selector), u.reason)
	t.report(Undefined, s, t.place(u.selector.Sel), message, u.remedy)
}
