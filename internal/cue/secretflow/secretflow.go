// Package secretflow finds, without a render, what a CUE module puts into secret places: it starts at
// the values of Secrets and at fields named like a credential, and follows the references back to
// literals and to the input. So it knows them too where the render fails, or takes another branch.
package secretflow

import (
	"path/filepath"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/token"

	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/internal/data/secrets"
)

// Flow is what the source says about secrets.
type Flow struct {
	known *secrets.Set
	// lines has an entry for each file that was read, with the lines of its secret literals.
	lines map[string]map[int]bool
	// root is the flow within the module's own package.
	root *packageFlow
}

type packageFlow struct {
	graph *refs.Graph
	// secret is what goes into secret places, and names what goes into objects' names.
	secret, names *refs.Origins
	// facts is what goes under the keys of a Secret that hold the likes of a host or a user name.
	facts *refs.Origins
	// messages is what goes into the messages of conditions and events.
	messages *refs.Origins
	// embedded is what stands in the secret places of commands and texts.
	embedded embedded
}

// Read reads a package and what it imports. owns tells the author's files from a dependency's.
func Read(instance *build.Instance, owns func(file string) bool) *Flow {
	f := &Flow{known: &secrets.Set{}, lines: map[string]map[int]bool{}, root: follow(instance.Files)}
	f.learn(instance.Files, f.root)
	for _, imported := range instance.Dependencies() {
		if len(imported.Files) > 0 && owns(filepath.Clean(imported.Files[0].Filename)) {
			f.learn(imported.Files, follow(imported.Files))
		} else {
			f.learn(imported.Files, follow(nil))
		}
	}
	return f
}

func follow(files []*ast.File) *packageFlow {
	graph := refs.Build(files)
	p := &packageFlow{graph: graph, secret: graph.NewOrigins(), names: graph.NewOrigins(), facts: graph.NewOrigins(), messages: graph.NewOrigins()}
	p.embedded = findEmbedded(files)
	var helpers []refs.Path
	all := graph.Declared()
	for _, d := range all {
		if isSecretHelper(d.Expr) {
			helpers = append(helpers, d.Path)
		}
	}
	for _, d := range all {
		switch inSecret := p.inSecret(d) || inHelper(d, helpers); {
		case inSecret && secrets.IsFact(d.Path[len(d.Path)-1]):
			p.facts.Add(d, true)
		case inSecret:
			p.secret.Add(d, true)
		case isNamed(d) || p.embedded.computed[d.Expr]:
			p.secret.Add(d, false)
		case len(d.Path) > 1 && slices.Equal(d.Path[len(d.Path)-2:], []string{"metadata", "name"}):
			p.names.Add(d, false)
		}
		if IsMessage(d.Path) {
			p.messages.Add(d, false)
		}
	}
	return p
}

// IsMessage reports whether a path is out.conditions.TYPE.message or out.events.REASON.message.
func IsMessage(path refs.Path) bool {
	if len(path) != 4 || path[0] != "out" || path[3] != "message" {
		return false
	}
	return path[1] == "conditions" || path[1] == "events"
}

// inSecret reports whether a declaration is among the values of a Secret.
func (p *packageFlow) inSecret(d refs.Declared) bool {
	for i, label := range d.Path {
		if strings.EqualFold(label, "stringData") || label == "data" && p.isSecret(d, i) {
			return true
		}
		if !secrets.OpenField(label) && label[:min(1, len(label))] != "_" && isSecretKind(d.Sibling(i, "kind")) {
			return true
		}
	}
	return false
}

// isSecret reports whether the struct at a depth around a declaration is a Secret.
func (p *packageFlow) isSecret(d refs.Declared, depth int) bool {
	if kind := d.Sibling(depth, "kind"); kind != nil {
		return isSecretKind(kind)
	}
	if kinds := p.graph.Literals(append(slices.Clone(d.Path[:depth]), "kind")); len(kinds) > 0 {
		return slices.ContainsFunc(kinds, isSecretKind)
	}
	// The kind is in another package, as with the trait `secrets`.
	return slices.ContainsFunc(d.Path[:depth], func(label string) bool { return strings.Contains(strings.ToLower(label), "secret") })
}

func isSecretKind(kind *ast.BasicLit) bool {
	return kind != nil && strings.EqualFold(kind.Value, `"Secret"`)
}

// isSecretHelper tells the likes of core.#Secret, whose inside is in another package.
func isSecretHelper(expr ast.Expr) bool {
	selector, ok := expr.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	name, _, _ := ast.LabelName(selector.Sel)
	return strings.HasPrefix(name, "#") && strings.HasSuffix(name, "Secret") && !strings.HasSuffix(name, "ExternalSecret")
}

func inHelper(d refs.Declared, helpers []refs.Path) bool {
	return slices.ContainsFunc(helpers, func(helper refs.Path) bool {
		if len(d.Path) <= len(helper) || !slices.Equal(d.Path[:len(helper)], helper) {
			return false
		}
		field := strings.TrimLeft(d.Path[len(helper)], "_#")
		return !secrets.OpenField(field) && field != "input" && field != "labels"
	})
}

func isNamed(d refs.Declared) bool {
	path := d.Path
	for len(path) > 0 && path[len(path)-1] == refs.Any {
		path = path[:len(path)-1]
	}
	if len(path) == 0 {
		return false
	}
	name, around := path[len(path)-1], path[:len(path)-1]
	if variable := d.Sibling(len(around), "name"); name == "value" && variable != nil {
		return secrets.Named("", text(variable), false)
	}
	inList := len(around) > 1 && around[len(around)-1] == refs.Any
	if inList {
		around = around[:len(around)-1]
	}
	parent := ""
	if len(around) > 0 {
		parent = around[len(around)-1]
	}
	return secrets.Named(parent, name, inList)
}

// learn sorts the labels and literals of a package into secrets and open text.
func (f *Flow) learn(files []*ast.File, p *packageFlow) {
	for _, file := range files {
		name := filepath.Clean(file.Filename)
		f.lines[name] = map[int]bool{}
		ast.Walk(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.Ident:
				f.known.AddName(node.Name)
			case *ast.Field:
				label, _, _ := ast.LabelName(node.Label)
				f.known.AddName(label)
			case *ast.BasicLit:
				if f.learnLiteral(node, p) {
					for n := range strings.Count(node.Value, "\n") + 1 {
						f.lines[name][node.Pos().Line()+n] = true
					}
				}
			}
			return true
		}, nil)
	}
}

// learnLiteral reports whether the literal is secret.
func (f *Flow) learnLiteral(node *ast.BasicLit, p *packageFlow) bool {
	value := text(node)
	whole, isSecret := p.secret.Literals[node]
	_, isFact := p.facts.Literals[node]
	_, isName := p.names.Literals[node]
	switch {
	case node.Kind == token.NULL || node.Kind == token.TRUE || node.Kind == token.FALSE || value == "":
		return false
	case isName && !whole:
		f.known.AddName(value)
		return false
	case isSecret || isFact && !secrets.IsPlain(value):
		f.known.Add(value)
		return true
	}
	f.known.AddOpen(value)
	for _, inner := range slices.Concat(secrets.Embedded(value), p.embedded.literals[node]) {
		f.known.Add(inner)
		isSecret = true
	}
	return isSecret
}

// text returns what a literal, or a piece of an interpolation, stands for.
func text(node *ast.BasicLit) string {
	if node.Kind != token.STRING {
		return strings.ReplaceAll(node.Value, "_", "")
	}
	if value, err := literal.Unquote(node.Value); err == nil {
		return value
	}
	piece := strings.TrimSuffix(strings.TrimPrefix(node.Value, ")"), "(")
	return strings.Trim(piece, `"'#\`)
}

// Known returns the secret literals, and the words that the source has in the open.
func (f *Flow) Known() *secrets.Set { return f.known }

// Hides reports whether a line has a secret literal, and whether its file was read at all.
func (f *Flow) Hides(file string, line int) (hides, known bool) {
	lines, known := f.lines[file]
	return lines[line], known
}

// Input says where the value at a path of the input, such as spec.password, goes.
func (f *Flow) Input(path []string) secrets.Destination {
	at := append(refs.Path{"out", "input"}, path...)
	isSecret, whole := f.root.secret.Reach(at)
	isFact, _ := f.root.facts.Reach(at)
	isName, _ := f.root.names.Reach(at)
	switch {
	case isName && !whole:
		return secrets.ToName
	case isSecret:
		return secrets.ToSecret
	case isFact:
		return secrets.ToFact
	}
	return secrets.ToOpen
}

// InMessages reports whether a part of the input goes into the message of a condition or an event.
func (f *Flow) InMessages(part string) bool {
	reached, _ := f.root.messages.Reach(refs.Path{"out", "input", part})
	return reached
}
