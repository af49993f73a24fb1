package simulate

import (
	"path/filepath"

	"cuelang.org/go/cue/ast"

	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// Hints reads what the text of one or more forms of a module says about its inputs.
func Hints(forms ...*Module) *specgen.Hints {
	var own, imported []*ast.File
	for _, m := range forms {
		own = append(own, m.CUE.Files()...)
		instance := m.CUE.Value().BuildInstance()
		if instance == nil {
			continue
		}
		for _, dependency := range instance.Dependencies() {
			for _, file := range dependency.Files {
				if m.CUE.Owns(filepath.Clean(file.Filename)) {
					own = append(own, file)
				} else {
					imported = append(imported, file)
				}
			}
		}
	}
	return specgen.ReadHints(own, imported)
}
