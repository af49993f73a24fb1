package engine

import (
	"fmt"

	"cuelang.org/go/cue/ast"

	"github.com/cuegate/cuegate/internal/cue/locate"
)

// maxNesting bounds the structs and lists within one another, since each level has a path of its own.
const maxNesting = 500

func (m *Module) checkNesting() (err error) {
	depth := 0
	nests := func(n ast.Node) int {
		switch n.(type) {
		case *ast.StructLit, *ast.ListLit:
			return 1
		}
		return 0
	}
	for _, file := range m.instance.Files {
		ast.Walk(file, func(n ast.Node) bool {
			depth += nests(n)
			if depth > maxNesting && err == nil {
				err = m.plainError(StageLoad, locate.Pos(n.Pos()), nil, fmt.Sprintf("this is nested deeper than the limit of %d levels", maxNesting))
			}
			return err == nil
		}, func(n ast.Node) { depth -= nests(n) })
	}
	return err
}
