package cuemodule

import (
	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/cuegate/cuegate/internal/renderer"
)

// CUE does not tell how much an evaluation took, so Effort counts what it left behind. These weights,
// in tenths of a unit, fit modules whose renders take from 2 to 100 ms to within a factor of two.
const (
	effortOfRender = 500
	effortOfField  = 4
	// An optional field comes from a schema, and stands for the closedness checks around it.
	effortOfOptional = 30
	// Each alternative of a disjunction is compared with each other. So many comparisons weigh one tenth.
	comparisonsPerEffort = 20
	// maxEffort ends the walk through values that share their parts.
	maxEffort = 200_000
)

func (r reading) Effort(result *renderer.Result) int {
	tenths := effortOfRender
	addEffort(Evaluated(result).Value(), &tenths)
	own, _ := r.files()
	for _, file := range own {
		tenths += comparisons(file) / comparisonsPerEffort
	}
	return tenths / 10
}

func addEffort(v cue.Value, tenths *int) {
	*tenths += effortOfField
	if *tenths > maxEffort {
		return
	}
	switch v.IncompleteKind() {
	case cue.StructKind:
		fields, err := v.Fields(cue.All())
		for err == nil && fields.Next() {
			if fields.IsOptional() {
				*tenths += effortOfOptional
			} else {
				addEffort(fields.Value(), tenths)
			}
		}
	case cue.ListKind:
		items, err := v.List()
		for err == nil && items.Next() {
			addEffort(items.Value(), tenths)
		}
	}
}

// comparisons adds up the squares of the lengths of a file's disjunctions.
func comparisons(file *ast.File) int {
	total := 0
	ast.Walk(file, func(n ast.Node) bool {
		length := 1
		for {
			or, ok := n.(*ast.BinaryExpr)
			if !ok || or.Op != token.OR {
				break
			}
			length++
			n = or.X
		}
		if length > 1 {
			total += length * length
		}
		return length == 1
	}, nil)
	return total
}
