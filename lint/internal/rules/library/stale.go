package library

import (
	"slices"

	"github.com/cuegate/cuegate/internal/cue/library"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var libraryStale = &check.Rule{
	ID: "library/stale", Severity: lint.Notice,
	Summary: "The module's copy of the library is from another version of cuegate",
	Doc:     "Renders use the copy, so nothing changes until it is updated. The manual and the rules describe this version's library.",
	Remedy:  "run `cuegate lib`, and review the result with `cuegate check --base`",
	Hooks:   check.Hooks{Enabled: hasLibrary, Files: checkLibraryVersion},
}

func checkLibraryVersion(p *check.Pass) error {
	differences, _ := library.Compare(discover.ModuleRoot(p.Dir)) // library/edited says why it cannot be read
	differences = slices.DeleteFunc(differences, func(d library.Difference) bool { return d.State == library.Edited })
	if i := slices.IndexFunc(differences, func(d library.Difference) bool { return d.State != library.Missing }); i >= 0 {
		p.Reportf(source.Line(differences[i].Path, 1), "the library was copied from another version of cuegate")
	} else if len(differences) > 0 {
		p.Reportf(p.Top, "the copy of the library lacks %s", differences[0].Name)
	}
	return nil
}
