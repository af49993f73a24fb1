package functionimage

import (
	_ "embed"

	"github.com/cuegate/cuegate/internal/component"
	"github.com/cuegate/cuegate/internal/oci"
	"github.com/cuegate/cuegate/internal/source"
)

//go:embed fluxlint-contract.yaml
var contractFile []byte

// Contract returns the function's component contract, to attach to its image. Its digest does
// not depend on the line ends of the checkout that built this program.
func Contract() oci.Artifact { return component.Artifact(source.Text(contractFile)) }
