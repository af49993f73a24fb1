package scaffold

import (
	"cmp"

	"github.com/cuegate/cuegate/internal/renderer/bundle"
	"github.com/cuegate/cuegate/internal/scaffold/migrate"
)

// FromBundle returns the module that takes a bundle's place, and what it lacks of the bundle.
// module is the CUE module's path, or "" for one made of the bundle's name.
func FromBundle(c *bundle.Conversion, module string) (Files, []string, error) {
	declaration, err := moduleDeclaration(cmp.Or(module, c.ModulePath()))
	if err != nil {
		return nil, nil, err
	}
	migrated, err := migrate.From(c)
	if err != nil {
		return nil, nil, err
	}
	migrated.Files[moduleFile] = declaration
	return migrated.Files, migrated.Lost, nil
}
