package cuemodule

import (
	"cuelang.org/go/cue"
	"cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/literal"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
)

func (r reading) RefusedFields(spec renderer.Object) []fieldpath.Path {
	schema := r.CUE.Value().LookupPath(cue.ParsePath("#Spec"))
	value := schema.Unify(schema.Context().Encode(spec, cue.NilIsAny(false)))
	var paths []fieldpath.Path
	for _, err := range errors.Errors(value.Validate(cue.Concrete(true))) {
		path := fieldpath.New("spec")
		for _, label := range err.Path() {
			if text, err := literal.Unquote(label); err == nil {
				label = text
			}
			if label != "#Spec" {
				path = path.Key(label)
			}
		}
		paths = append(paths, path)
	}
	return paths
}
