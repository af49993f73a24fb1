package artifact

import (
	"strings"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/registry/imagecontract"
	"github.com/cuegate/cuegate/internal/registry/oci"
)

// needs returns a module's #Requires and the contract in its folder as one component contract,
// to attach to its Configuration. A module that needs nothing has none.
func (p *Publisher) needs(dir string, requires contract.Requires) ([]oci.Artifact, error) {
	lists := []contract.Requires{requires}
	file, err := imagecontract.Beside(dir)
	if err != nil {
		return nil, Refuse("%w", err)
	}
	if file != nil {
		lists = append(lists, file.Requires)
	}
	data, omitted, err := imagecontract.Marshal(lists...)
	if len(omitted) > 0 {
		p.Progress("notice: a component contract cannot express these entries of #Requires, so they are not attached: %s", strings.Join(omitted, ", "))
	}
	if data == nil || err != nil {
		return nil, err
	}
	if _, err := imagecontract.Parse(imagecontract.FileName, data); err != nil {
		return nil, Refuse("the module's needs could not be read back: %w", err)
	}
	return []oci.Artifact{imagecontract.Artifact(data)}, nil
}
