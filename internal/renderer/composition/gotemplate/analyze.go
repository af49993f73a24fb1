package gotemplate

import (
	"slices"
	"text/template"
	"text/template/parse"

	"github.com/cuegate/cuegate/internal/renderer"
)

// maxVisits bounds the walk, which enters a named template once for each call.
const maxVisits = 200_000

// analysis is what a template's text tells of the request.
type analysis struct {
	// lookups has an entry for each expression that takes a field of the request, by its offset.
	lookups map[int]*lookup
	// changed holds the maps of the request that the template writes to.
	changed refs
	// optional holds the paths that have a default.
	optional refs
	// defaults has what is given to default beside true or a number other than 0, by the call's offset.
	defaults map[int]refs
	// compared has the arguments of each eq and ne, and encoded that of each b64enc, by the call's offset.
	compared, encoded map[int]value
	hints             map[ref]*renderer.Hint
	numbers           []float64
	// guards has that of each branch, by the offset of its body.
	guards map[int]renderer.Guard
	// names holds the resource names that functions are given, with what decides whether the call is reached.
	names map[string]refs
	// textControl has what decides whether a text is printed.
	textControl map[*parse.TextNode]refs
	// calls has the offset of the first call of each function.
	calls map[string]int
}

type lookup struct {
	is refs
	// uncertain is set where the field may be taken from something else.
	uncertain bool
}

// walker follows values through variables, named templates and the functions that pass them on.
// It takes every branch, so what it finds is more than one render reads, but never less.
type walker struct {
	*analysis
	templates *template.Template
	sites     map[parse.Node]*site
	visits    int
	// entered lists the named templates that are being walked.
	entered []string
	// printed gathers what the output of the current template depends on.
	printed refs
	// assignments counts those to a variable that exists, so that a loop can tell that it has any.
	assignments int
	scope
}

type scope struct {
	dot       value
	variables []*variable
	control   refs
	guard     renderer.Guard
}

type variable struct {
	name  string
	value value
}

func analyze(templates *template.Template, sites map[parse.Node]*site) *analysis {
	w := &walker{templates: templates, sites: sites}
	w.analysis = &analysis{names: map[string]refs{}, textControl: map[*parse.TextNode]refs{}, lookups: map[int]*lookup{}, hints: map[ref]*renderer.Hint{}, calls: map[string]int{}, defaults: map[int]refs{}}
	w.compared = map[int]value{}
	w.encoded = map[int]value{}
	w.guards = map[int]renderer.Guard{}
	request := value{is: refs{""}}
	w.enter(rootName, request)
	if w.visits > maxVisits {
		for _, at := range sites {
			at.reads = request.is
		}
		w.changed = request.is
	}
	return w.analysis
}

// enter walks a named template, and returns what it prints.
func (w *walker) enter(name string, dot value) value {
	named := w.templates.Lookup(name)
	if named == nil || named.Tree == nil || slices.Contains(w.entered, name) {
		return computedFrom(dot)
	}
	outer := w.scope
	printedOutside := w.printed
	w.scope = scope{dot: dot, variables: []*variable{{"$", dot}}, control: w.control, guard: w.guard}
	w.printed = nil
	w.entered = append(w.entered, name)
	w.list(named.Root)
	w.entered = w.entered[:len(w.entered)-1]
	printed := value{from: w.printed, computed: true}
	w.scope = outer
	w.printed = printedOutside
	return printed
}

func (w *walker) list(list *parse.ListNode) {
	if list == nil {
		return
	}
	w.guards[int(list.Pos)] = w.guard
	for _, node := range list.Nodes {
		w.visits++
		if w.visits > maxVisits {
			return
		}
		switch node := node.(type) {
		case *parse.TextNode:
			w.textControl[node] = w.textControl[node].with(w.control)
		case *parse.ActionNode:
			result := w.pipeline(node.Pipe)
			w.declare(node.Pipe, result)
			w.note(node, result, len(node.Pipe.Decl) == 0)
		case *parse.TemplateNode:
			w.note(node, w.enter(node.Name, w.pipeline(node.Pipe)), true)
		case *parse.IfNode, *parse.WithNode, *parse.RangeNode:
			w.branch(node)
		}
	}
}

// note records what a node depends on.
func (w *walker) note(node parse.Node, result value, prints bool) {
	at := w.sites[node]
	reads := result.reads()
	at.reads = at.reads.with(reads)
	at.control = at.control.with(w.control)
	if prints {
		w.printed = w.printed.with(reads)
	}
}

func (w *walker) branch(node parse.Node) {
	branch := branchOf(node)
	outer := w.scope
	subject := w.pipeline(branch.Pipe)
	w.note(node, subject, true)
	w.hint(subject, func(hint *renderer.Hint) { hint.Branches = true })
	w.control = w.control.with(subject.reads())
	w.declare(branch.Pipe, subject)
	inside := w.scope

	w.guard = slices.Concat(outer.guard, subject.guard())
	switch node.(type) {
	case *parse.RangeNode:
		w.loop(branch, subject)
	case *parse.WithNode:
		w.dot = subject
		w.list(branch.List)
	default:
		w.list(branch.List)
	}
	w.scope = inside
	w.guard = slices.Concat(outer.guard, subject.guard().Negated())
	w.list(branch.ElseList)
	w.scope = outer
}

func (w *walker) loop(branch *parse.BranchNode, subject value) {
	w.dot = w.take(branch, subject, renderer.Any)
	if declared := branch.Pipe.Decl; len(declared) > 0 {
		w.variables = append(slices.Clip(w.variables),
			&variable{declared[0].Ident[0], computedFrom(subject)},
			&variable{declared[len(declared)-1].Ident[0], w.dot})
	}
	start := w.scope
	before := w.assignments
	w.list(branch.List)
	// What one round assigns, the next one reads.
	if w.assignments > before {
		w.scope = start
		w.list(branch.List)
	}
}

func (w *walker) declare(pipe *parse.PipeNode, result value) {
	for _, declared := range pipe.Decl {
		if pipe.IsAssign {
			w.assign(declared.Ident[0], result)
		} else {
			w.variables = append(slices.Clip(w.variables), &variable{declared.Ident[0], result})
		}
	}
}

// assign adds to what a variable may be.
func (w *walker) assign(name string, added value) {
	target := w.variable(name)
	target.value = target.value.join(added.under(w.control))
	w.assignments++
}

func (w *walker) variable(name string) *variable {
	for _, candidate := range slices.Backward(w.variables) {
		if candidate.name == name {
			return candidate
		}
	}
	return &variable{name: name}
}

func (w *walker) pipeline(pipe *parse.PipeNode) value {
	var result value
	if pipe == nil {
		return result
	}
	for i, command := range pipe.Cmds {
		var arguments []value
		for _, argument := range command.Args[1:] {
			arguments = append(arguments, w.operand(argument))
		}
		if i > 0 {
			arguments = append(arguments, result)
		}
		function, isCall := command.Args[0].(*parse.IdentifierNode)
		switch {
		case isCall:
			result = w.call(function, command.Args[1:], arguments)
			result.tests = testsOfCall(function.Ident, arguments)
		case len(arguments) > 0: // a method
			result = computedFrom(append(arguments, w.operand(command.Args[0]))...)
		default:
			result = w.operand(command.Args[0])
		}
	}
	return result
}

func (w *walker) operand(node parse.Node) value {
	switch node := node.(type) {
	case *parse.DotNode:
		return w.dot
	case *parse.FieldNode:
		return w.take(node, w.dot, node.Ident...)
	case *parse.VariableNode:
		return w.take(node, w.variable(node.Ident[0]).value, node.Ident[1:]...)
	case *parse.ChainNode:
		return w.take(node, w.operand(node.Node), node.Field...)
	case *parse.PipeNode:
		result := w.pipeline(node)
		w.declare(node, result)
		return result
	case *parse.IdentifierNode:
		return w.call(node, nil, nil)
	case *parse.StringNode:
		return value{texts: []string{node.Text}}
	case *parse.BoolNode:
		return value{isTrue: node.True}
	case *parse.NumberNode:
		w.numbers = union(w.numbers, []float64{node.Float64})
		return value{numbers: []float64{node.Float64}}
	}
	return value{}
}

// take returns a field of a value, and records the lookup.
func (w *walker) take(at parse.Node, from value, keys ...string) value {
	if len(keys) == 0 {
		return from
	}
	uncertain := from.computed
	for _, key := range keys {
		_, built := from.fields[key]
		uncertain = uncertain || built && len(from.is) > 0
		from = from.get(key)
	}
	offset := int(at.Position())
	if w.lookups[offset] == nil {
		w.lookups[offset] = &lookup{}
	}
	found := w.lookups[offset]
	found.is = found.is.with(from.is)
	found.uncertain = found.uncertain || uncertain || from.computed || len(from.is) == 0
	return from
}

// hint changes the hints of the fields that a value is made from.
func (w *walker) hint(subject value, change func(*renderer.Hint)) {
	for _, r := range subject.is.with(subject.from) {
		if w.hints[r] == nil {
			w.hints[r] = &renderer.Hint{}
		}
		change(w.hints[r])
	}
}
