package gotemplate

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"text/template"
	"text/template/parse"

	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/renderer"
)

// rootName is what the function calls the template. Go's errors quote it.
const rootName = "manifests"

// program is a parsed template, with its markers.
type program struct {
	*sourceText
	// sites finds a site by the address of its text or its marker.
	sites map[*byte]*site
	*analysis
	// resources holds the resourceNames.
	resources map[string]refs
	executors sync.Pool
}

type siteKind int

const (
	textSite siteKind = iota
	// actionSite prints a value, or sets a variable.
	actionSite
	// branchSite is an if, a with or a range.
	branchSite
)

// site is one node of the template.
type site struct {
	kind   siteKind
	offset int
	// reads is what the node's value is made from, and control what decides whether it is reached.
	reads, control refs
}

// parseError is the form of Go's syntax errors, which have no fields.
var parseError = regexp.MustCompile(`(?s)^template: ` + rootName + `:(\d+): (.*?)(?: started at ` + rootName + `:(\d+))?$`)

func compile(text *sourceText, in input) (*program, *renderer.Problem) {
	parsed := template.New(rootName).Option(in.Options...).Funcs(pureFunctions()).Funcs(new(executor).functions())
	if in.Delims.Left != nil && in.Delims.Right != nil {
		parsed.Delims(*in.Delims.Left, *in.Delims.Right)
	}
	if _, err := parsed.Parse(text.text); err != nil {
		return nil, syntaxProblem(text, err)
	}

	p := &program{sourceText: text, sites: map[*byte]*site{}}
	byNode := map[parse.Node]*site{}
	for _, named := range parsed.Templates() {
		p.mark(named.Root, byNode)
	}
	p.analysis = analyze(parsed, byNode)
	p.resources = p.resourceNames()
	p.executors.New = func() any { return newExecutor(p, parsed) }
	return p, nil
}

var undefinedFunction = regexp.MustCompile(`^function "(\w+)" not defined$`)

func syntaxProblem(text *sourceText, err error) *renderer.Problem {
	problem := &renderer.Problem{Code: renderer.BadTemplate, Place: text.place(0), Message: err.Error()}
	if match := parseError.FindStringSubmatch(err.Error()); match != nil {
		line, _ := strconv.Atoi(cmp.Or(match[3], match[1]))
		problem.Place = text.placeOfLine(line)
		problem.Message = match[2]
	}
	if match := undefinedFunction.FindStringSubmatch(problem.Message); match != nil {
		problem.Message += suggest.DidYouMean(match[1], slices.Sorted(maps.Keys(pureFunctions())))
		problem.Remedy = "use one of Sprig's functions or of function-go-templating's; Helm's required, tpl and lookup do not exist here, nor does env"
	}
	if problem.Message == "unexpected EOF" {
		problem.Remedy = "close each if, with, range and define with {{ end }}"
	}
	problem.Message = "the template does not parse: " + problem.Message
	return problem
}

// mark gives each node of a list a site, and puts a marker before each that is not text.
func (p *program) mark(list *parse.ListNode, byNode map[parse.Node]*site) {
	if list == nil {
		return
	}
	var marked []parse.Node
	for _, node := range list.Nodes {
		at := &site{kind: actionSite, offset: int(node.Position())}
		byNode[node] = at
		if branch := branchOf(node); branch != nil {
			at.kind = branchSite
			p.mark(branch.List, byNode)
			p.mark(branch.ElseList, byNode)
		}
		text, isText := node.(*parse.TextNode)
		if isText {
			at.kind = textSite
		} else {
			text = &parse.TextNode{NodeType: parse.NodeText, Pos: node.Position(), Text: make([]byte, 0, 1)}
			marked = append(marked, text)
		}
		if cap(text.Text) > 0 {
			p.sites[address(text.Text)] = at
		}
		marked = append(marked, node)
	}
	list.Nodes = marked
}

func address(data []byte) *byte { return &data[:1][0] }

func branchOf(node parse.Node) *parse.BranchNode {
	switch node := node.(type) {
	case *parse.IfNode:
		return &node.BranchNode
	case *parse.WithNode:
		return &node.BranchNode
	case *parse.RangeNode:
		return &node.BranchNode
	}
	return nil
}
