package rules

import (
	"errors"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/check"
	"github.com/cuegate/cuegate/internal/fieldpath"
	"github.com/cuegate/cuegate/internal/source"
	"github.com/cuegate/cuegate/internal/stage"
	"github.com/cuegate/cuegate/lint"
)

var crdsSource = &check.Rule{
	ID: "crds/source", Severity: lint.Error,
	Summary: "A source of CRDs cannot be read",
	Doc:     "Objects would go unchecked although a CRD was given. Where a package cannot be fetched the exit code is 2.",
	Remedy:  "mend the file or the path",
	Hooks:   check.Hooks{Module: checkCRDSources},
}

func checkCRDSources(p *check.Pass) error {
	for i, path := range p.Config.CRDs.Paths {
		if !source.Exists(p.Config.Resolve(path)) {
			p.Reportf(p.Config.Place(fieldpath.New("crds", "paths").Index(i)), "there is no file or folder %s", path)
		}
	}
	for _, declared := range p.CUE.Declarations().Kinds {
		_, err := p.Definition(schema.GroupKind{Group: declared.Group, Kind: declared.Kind})
		if _, unreachable := errors.AsType[stage.UnreachableError](err); unreachable {
			return err
		}
	}
	for _, o := range p.Seen() {
		if _, unreachable := errors.AsType[stage.UnreachableError](o.Kind.Err); unreachable {
			return o.Kind.Err
		}
		if o.Kind.Err != nil {
			placed := source.AsError(o.Kind.Err, o.Place(fieldpath.New("kind")))
			p.Reportf(placed.Place, "the CRD of %s cannot be used: %s", o.GroupKind, placed.Message)
		}
	}
	return nil
}
