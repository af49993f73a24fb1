package scaffold

import (
	"cmp"
	"strings"

	"github.com/cuegate/cuegate/internal/scaffold/port"
	"github.com/cuegate/cuegate/internal/simulate"
)

// FromXRD returns the module that takes the place of an XRD and its Composition, and what it lacks of them.
// module is the CUE module's path, or "" for one made of the group and the kind.
func FromXRD(old *simulate.Module, module string) (Files, []port.Loss, error) {
	api := old.XRD.API
	declaration, err := moduleDeclaration(cmp.Or(module, api.Group+"/"+strings.ToLower(api.Kind)))
	if err != nil {
		return nil, nil, err
	}
	ported, err := port.From(old)
	if err != nil {
		return nil, nil, err
	}
	ported.Files[moduleFile] = declaration
	return ported.Files, ported.Lost, nil
}
