package component

import (
	"errors"
	"path/filepath"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/registry/imagecontract"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var componentContract = &check.Rule{
	ID: "component/contract", Severity: lint.Error,
	Summary: "A component contract is malformed or too large",
	Doc:     "fluxlint-contract.yaml, #Requires and the contracts of images are read strictly, since a misspelt need would never be checked.",
	Hooks:   check.Hooks{Module: checkComponentContracts},
}

func checkComponentContracts(p *check.Pass) error {
	contracts := p.Contracts()
	if contracts.FileErr != nil {
		placed := source.AsError(contracts.FileErr, source.Line(filepath.Join(p.Dir, imagecontract.FileName), 1))
		p.Reportf(placed.Place, "%s", placed.Message)
	}
	for _, fault := range contracts.Requires.Faults() {
		p.Reportf(contracts.Requires.Place(fault.Path), "%s: %s", fieldpath.New("#Requires").Join(fault.Path), fault.Message)
	}
	for container, answer := range askedImages(p) {
		if errors.Is(answer.Err, imagecontract.ErrMalformed) {
			f := aboutImage(container, "%v", answer.Err)
			f.Remedy = "have the image's publisher attach a valid one with `cuegate contract push`, or leave the image out of contracts.images"
			p.Report(f)
		}
	}
	return nil
}
