package patch

import (
	"github.com/cuegate/cuegate/internal/data/conform"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// UnknownNativeFields lists the fields in the resources and patch sets of mode: Resources that Crossplane 1 does not have.
func UnknownNativeFields(spec map[string]any) []conform.Fault {
	own := map[string]any{"resources": spec["resources"], "patchSets": spec["patchSets"]}
	unknown, _ := conform.DecodeAt(fieldpath.New("spec"), own, new(input)) // NewNative reports a wrong type
	return unknown
}
