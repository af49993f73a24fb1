package openapi

import (
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/data/source"
)

// Limits far above what fits in a CRD. Definitions that use one another can grow exponentially.
const (
	maxDepth        = 64
	maxValues       = 20000
	maxAlternatives = 10000
)

const (
	typeObject  = "object"
	typeArray   = "array"
	typeString  = "string"
	typeInteger = "integer"
	typeNumber  = "number"
	typeBoolean = "boolean"
)

type translator struct {
	ctx *cue.Context
	own func(file string) bool
	// instance is the package of the module. It may be nil.
	instance *build.Instance
	// output is set for a value that CUE writes rather than reads.
	output bool
	scope  scope
	// inDefinition is set within a closed schema of a matchN. One written in place is open.
	inDefinition bool
	// open holds the literals of each struct and list being translated, outermost first.
	open   [][]ast.Node
	values int
	// dependencies counts the references between fields met so far.
	dependencies int
	issues       []Issue
	reported     map[reportKey]bool
	// failed is set once an issue is Inexpressible.
	failed bool
}

type reportKey struct {
	at     source.Place
	remedy string
}

func newTranslator(ctx *cue.Context, module Module) *translator {
	return &translator{ctx: ctx, own: module.Own, instance: module.Instance, scope: newScope(), reported: map[reportKey]bool{}}
}

// aside translates a value for its schema alone, and keeps its issues from the author.
func (t *translator) aside(s site, v cue.Value) (props, *Places) {
	quiet := *t
	quiet.issues = nil
	quiet.reported = map[reportKey]bool{}
	quiet.failed = false
	s.places = &Places{}
	n := quiet.value(s, v)
	t.values = quiet.values
	return n.schema, s.places
}

// site is the position in the schema that is being translated.
type site struct {
	path   string
	at     source.Place
	places *Places
}

func (s site) field(name string) site {
	return site{path: s.path + "." + name, at: s.at, places: &Places{At: s.at}}
}

func (s site) element() site {
	return site{path: s.path + "[*]", at: s.at, places: &Places{At: s.at}}
}

// node is a translated value.
type node struct {
	schema props
	// impossible is set where no value is admitted, as for _|_.
	impossible bool
	// computed is set where CUE derives the value, or its default, from other fields.
	computed bool
	// structure is set for a plain struct, whose default is made of its fields' defaults.
	structure bool
	// hasDefault is set where a disjunction marks one.
	hasDefault bool
	// dependent is set where anything at or below the value reads another field.
	dependent bool
	immutable bool
	// declarations are the fields that declare the value outside any condition.
	declarations []*ast.Field
	// Some, or all, of the value's declarations stand under a condition on the input.
	partlyConditional, onlyConditional bool
}

// value translates the unification of the conjuncts.
func (t *translator) value(s site, conjuncts ...cue.Value) node {
	r := &reading{t: t}
	alternatives := r.all(conjuncts, source.Place{}, 0)
	for _, field := range r.direct {
		if at := t.place(field); !at.IsZero() {
			s.at = at
			break
		}
	}
	s.places.At = s.at
	n := node{declarations: r.direct, partlyConditional: r.skipped, onlyConditional: r.skipped && len(r.direct) == 0}
	t.values++
	if t.values > maxValues || len(t.open) > maxDepth || r.overflow {
		if !t.failed {
			t.report(Inexpressible, s, s.at, fmt.Sprintf("the schema is too large: the limits are %d values, %d levels and %d alternatives of one value",
				maxValues, maxDepth, maxAlternatives), "declare the largest parts as open structs, {...}")
		}
		n.schema = anyValue()
		return n
	}

	for _, u := range r.undefined {
		t.reportUndefined(s, u)
	}
	firstIssue := len(t.issues)
	dependencies := t.dependencies
	for _, d := range r.dependencies {
		if !d.computes || !n.computed {
			t.dependency(s, d)
		}
		n.computed = n.computed || d.computes
	}
	attrs := t.attributes(s, r, alternatives)
	t.choose(s, &n, alternatives, r.union.Or(s.at), attrs.intOrString)
	n.schema.Description = description(slices.Concat(r.direct, r.referenced))
	t.apply(s, &n, attrs)
	t.forgive(firstIssue, attrs.rules)
	n.dependent = t.dependencies > dependencies
	return n
}

// choose translates the alternatives of one value, which a schema must give a single type.
func (t *translator) choose(s site, n *node, all []alternative, union source.Place, intOrString bool) {
	var kinds cue.Kind
	var alternatives []alternative
	for _, a := range t.simplify(all) {
		if a.kinds&cue.NullKind != 0 && a.terms != nil && !a.admits(t.ctx.CompileString("null")) {
			a.kinds &^= cue.NullKind
		}
		kinds |= a.kinds
		n.hasDefault = n.hasDefault || a.besideDefault
		if a.kinds&^cue.NullKind != 0 {
			alternatives = append(alternatives, a)
		}
	}
	kind := kinds &^ cue.NullKind
	if kind != cue.BytesKind {
		kind &^= cue.BytesKind // JSON has none
	}
	switch {
	case kinds == cue.BottomKind:
		n.impossible = true
		return
	case kind == cue.BottomKind:
		n.schema = props{Type: typeString, Not: &props{}}
	case slices.ContainsFunc(alternatives, alternative.isAny):
		n.schema = anyValue()
		for _, a := range alternatives {
			for _, c := range a.terms {
				if a.isAny() && (c.op != cue.NotEqualOp || !c.argument().IsNull()) {
					t.drop(s, c)
				}
			}
		}
	case kind == cue.StructKind && len(alternatives) == 1:
		n.schema = t.nested(s, alternatives[0], t.object)
		n.structure = len(all) == 1
	case kind == cue.StructKind:
		t.report(Inexpressible, s, union, s.path+" is a choice between struct shapes: a type-crossing disjunction, which a CRD cannot express",
			"declare one struct with optional fields, and add matchN(1, [{a!: _}, {b!: _}]) to require exactly one")
		n.schema = anyValue()
	case kind == cue.ListKind:
		n.schema = t.lists(s, alternatives, union)
	case kind == cue.BytesKind && t.output:
		n.schema = props{Type: typeString, Format: "byte"}
	case kind == cue.BytesKind:
		t.report(Inexpressible, s, s.at, s.path+" is bytes, but an XR holds only JSON, and no JSON value unifies with bytes", "use string")
		n.schema = anyValue()
	case kind == cue.IntKind|cue.StringKind && intOrString, isIntOrString(alternatives):
		n.schema = t.intOrString(s, alternatives)
	case scalarType(kind) != "":
		n.schema = t.scalar(s, alternatives, scalarType(kind))
	default:
		remedy := "give the field one type, or split it into two fields"
		if kind == cue.IntKind|cue.StringKind {
			remedy = "give the field one type, or add @cuegate(intOrString)"
		}
		t.report(Inexpressible, s, union, fmt.Sprintf("%s is %s: a type-crossing disjunction, which a CRD cannot express",
			s.path, strings.ReplaceAll(strings.Trim(kind.String(), "()"), "|", " or ")), remedy)
		n.schema = anyValue()
	}
	n.schema.Nullable = kinds&cue.NullKind != 0
	if n.schema.Nullable && n.schema.Enum != nil {
		// The API server holds null against enum, where it never matches, but not against allOf.
		n.schema.AllOf = append(n.schema.AllOf, props{Enum: n.schema.Enum})
		n.schema.Enum = nil
	}
}

// nested translates a struct or a list, unless it is already being translated further out.
func (t *translator) nested(s site, a alternative, translate func(site, alternative) props) props {
	same := func(outer []ast.Node) bool { return isSubset(outer, a.literals) && isSubset(a.literals, outer) }
	if len(a.literals) > 0 && slices.ContainsFunc(t.open, same) {
		t.report(Inexpressible, s, s.at, s.path+" is recursive, and a CRD cannot refer to itself",
			"spell out a fixed number of levels, or end the recursion with an open struct, {...}")
		return anyValue()
	}
	t.open = append(t.open, a.literals)
	leave := t.scope.enter(a.literals)
	defer func() {
		leave()
		t.open = t.open[:len(t.open)-1]
	}()
	return translate(s, a)
}

func isSubset(part, whole []ast.Node) bool {
	return !slices.ContainsFunc(part, func(n ast.Node) bool { return !slices.Contains(whole, n) })
}

// place returns where a piece of the author's own syntax stands, or the zero place.
func (t *translator) place(n ast.Node) source.Place {
	if at := locate.Node(n); !at.IsZero() && t.own(at.File) {
		return at
	}
	return source.Place{}
}

// isImported reports whether a piece of syntax stands in a file that the author cannot edit.
func (t *translator) isImported(n ast.Node) bool {
	if n == nil {
		return false
	}
	file := n.Pos().Filename()
	return file != "" && !t.own(file)
}

// description returns the first doc comment, less any directive to the linter.
func description(fields []*ast.Field) string {
	for _, field := range fields {
		var lines []string
		for _, group := range ast.Comments(field) {
			for line := range strings.Lines(group.Text()) {
				if group.Doc && !strings.HasPrefix(strings.TrimSpace(line), "cuegate:") {
					lines = append(lines, line)
				}
			}
		}
		if text := strings.TrimSpace(strings.Join(lines, "")); text != "" {
			return text
		}
	}
	return ""
}
