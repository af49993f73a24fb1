package scaffold

import (
	"cmp"

	"github.com/cuegate/cuegate/internal/renderer/bundle"
	"github.com/cuegate/cuegate/internal/scaffold/migrate"
)

// FromBundle returns the module that takes a bundle's place, and what it lacks of the bundle.
// module is the CUE module's path, or "" for one made of the bundle's name.
func FromBundle(c *bundle.Conversion, module string) (Files, []string, error) {
	starter, err := Starter(Options{Group: bundle.Group, Kind: "Bundle", Module: cmp.Or(module, c.ModulePath())})
	if err != nil {
		return nil, nil, err
	}
	migrated, err := migrate.From(c)
	if err != nil {
		return nil, nil, err
	}
	const moduleFile = "cue.mod/module.cue"
	migrated.Files[moduleFile] = starter[moduleFile]
	return migrated.Files, migrated.Lost, nil
}
