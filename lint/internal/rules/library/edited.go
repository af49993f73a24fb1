package library

import (
	"github.com/cuegate/cuegate/internal/cue/library"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var libraryEdited = &check.Rule{
	ID: "library/edited", Severity: lint.Warning,
	Summary: "A file in the module's copy of the library was edited",
	Doc:     "Renders use the copy, so the edit takes effect, but `cuegate lib` can no longer update the copy without losing it. Line endings and a byte order mark do not count as edits.",
	Remedy:  "move the change into a package of your own, then run `cuegate lib --force`",
	Hooks:   check.Hooks{Enabled: hasLibrary, Files: checkLibraryEdits},
}

func hasLibrary(p *check.Pass) bool {
	return p.Format == discover.CUEModule && library.Present(discover.ModuleRoot(p.Dir))
}

func checkLibraryEdits(p *check.Pass) error {
	differences, err := library.Compare(discover.ModuleRoot(p.Dir))
	for _, d := range differences {
		if d.State == library.Edited {
			p.Reportf(source.Line(d.Path, d.Line), "%s was edited after `cuegate lib` wrote it", d.Name)
		}
	}
	return err
}
