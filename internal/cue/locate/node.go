// Package locate finds the line of an author's own CUE that stands behind a value.
package locate

import (
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/cuegate/cuegate/internal/data/source"
)

// Pos returns the place of a position, or the zero place.
func Pos(pos token.Pos) source.Place {
	if !pos.IsValid() || pos.Filename() == "" {
		return source.Place{}
	}
	at := pos.Position()
	return source.Place{File: at.Filename, Line: at.Line, Column: at.Column}
}

// Node returns the place of a piece of syntax, or the zero place.
func Node(n ast.Node) source.Place {
	if n == nil {
		return source.Place{}
	}
	at := Pos(n.Pos())
	if end := Pos(n.End()); !at.IsZero() && end.Line == at.Line {
		at.EndLine, at.EndColumn = end.Line, end.Column
	}
	return at
}
