package cuemodule

import (
	"strconv"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/token"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/internal/renderer"
)

// ObservedUse is what a module does with observed objects. Each part's path starts with a resource key.
type ObservedUse struct {
	Reads       []refs.Reach
	Comparisons []refs.Comparison
	// Status lists the fields of out.status that are given an observed value as it is.
	Status []refs.Copy
}

// The fields of the ready library: where it hands an entry its observed object, and the arguments of ready.#Path.
const (
	libraryObserved = "#observed"
	libraryPath     = "#path"
	libraryEquals   = "#equals"
)

func readObserved(graph *refs.Graph) *ObservedUse {
	seeds := []refs.Seed{{At: inputParts[renderer.Observed]}}
	for _, key := range graph.Labels(refs.Path{"out", "resources"}) {
		seeds = append(seeds, refs.Seed{At: refs.Path{"out", "resources", key, libraryObserved}, Part: refs.Path{key}})
	}
	spread := graph.Spread(seeds...)
	use := &ObservedUse{Reads: spread.Reads(), Comparisons: spread.Comparisons(), Status: spread.CopiesInto(refs.Path{"out", "status"})}
	for _, d := range graph.Declared() {
		use.addPathRule(spread, d)
	}
	return use
}

// addPathRule counts the #path of ready.#Path as a read.
func (u *ObservedUse) addPathRule(spread *refs.Spread, d refs.Declared) {
	depth := len(d.Path) - 1
	written, isLiteral := d.Expr.(*ast.BasicLit)
	if !isLiteral || depth < 1 || d.Path[depth] != libraryPath {
		return
	}
	dotted, isText := LiteralValue(written).(string)
	path := append(append(d.Path[:depth:depth], libraryObserved), strings.Split(dotted, ".")...)
	reach := spread.At(path, written)
	if !isText || len(reach.Parts) == 0 {
		return
	}
	u.Reads = append(u.Reads, reach)
	if wanted := d.Sibling(depth, libraryEquals); wanted != nil {
		reach.Node = wanted
		u.Comparisons = append(u.Comparisons, refs.Comparison{Reach: reach, Literal: wanted, Equal: true})
	}
}

func (u *ObservedUse) reads() []renderer.Read {
	var reads []renderer.Read
	add := func(reach refs.Reach, equals any) {
		for _, part := range reach.Parts {
			reads = append(reads, renderer.Read{Path: part.Path, Place: locate.Node(reach.Node), Equals: equals})
		}
	}
	for _, comparison := range u.Comparisons {
		if comparison.Equal {
			add(comparison.Reach, LiteralValue(comparison.Literal))
		}
	}
	for _, reach := range u.Reads {
		add(reach, nil)
	}
	return reads
}

// LiteralValue returns a string, a boolean or a whole number as JSON has it, and nil for any other literal.
func LiteralValue(written *ast.BasicLit) any {
	switch written.Kind {
	case token.TRUE, token.FALSE:
		return written.Kind == token.TRUE
	case token.INT:
		if number, err := strconv.ParseInt(written.Value, 10, 64); err == nil {
			return number
		}
	case token.STRING:
		if text, err := literal.Unquote(written.Value); err == nil {
			return text
		}
	}
	return nil
}
