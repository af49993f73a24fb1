package functionimage

import (
	_ "embed"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/registry/imagecontract"
	"github.com/cuegate/cuegate/internal/registry/oci"
)

//go:embed fluxlint-contract.yaml
var contractFile []byte

// Contract returns the function's component contract, to attach to its image. Its digest does
// not depend on the line ends of the checkout that built this program.
func Contract() oci.Artifact { return imagecontract.Artifact(source.Text(contractFile)) }
