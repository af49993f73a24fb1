package engine

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cuelang.org/go/cue/ast"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/data/source"
)

// maxNesting bounds the structs and lists within one another, since each level has a path of its own.
const maxNesting = 500

// checkSizes looks at the module's files before CUE's loader does, which reads each one whole.
func (m *Module) checkSizes() error {
	return filepath.WalkDir(m.root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // the loader says so, if it matters
			return nil
		case entry.IsDir() && filepath.Clean(path) != m.root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.IsDir() || filepath.Ext(path) != ".cue":
			return nil
		}
		switch info, err := os.Stat(path); {
		case err != nil || info.IsDir():
		case !info.Mode().IsRegular():
			return m.plainError(StageLoad, source.Line(path, 1), nil, "this is not a regular file")
		case info.Size() > source.MaxFileSize:
			return m.plainError(StageLoad, source.Line(path, 1), nil, source.TooLarge)
		}
		return nil
	})
}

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
			if depth += nests(n); depth > maxNesting && err == nil {
				err = m.plainError(StageLoad, locate.Pos(n.Pos()), nil, fmt.Sprintf("this is nested deeper than the limit of %d levels", maxNesting))
			}
			return err == nil
		}, func(n ast.Node) { depth -= nests(n) })
	}
	return err
}
