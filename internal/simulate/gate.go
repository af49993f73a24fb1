package simulate

import (
	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/kube/customresource"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
)

// Gate is the API server as it serves the module's composites.
type Gate struct {
	definition *xrd.Definition
	Kind       *customresource.Kind
}

func (m *Module) newGate() *Gate {
	if m.XRD == nil || m.XRD.CRD == nil {
		return nil
	}
	kind, err := customresource.New(m.XRD.CRD)
	if err != nil {
		return nil // the XRD rules say why
	}
	return &Gate{definition: m.XRD, Kind: kind}
}

// InputGate returns Gate as the interface, which is nil where Gate is.
func (m *Module) InputGate() inputs.Gate {
	if gate := m.Gate(); gate != nil {
		return gate
	}
	return nil
}

// API returns the module's #API.
func (g *Gate) API() contract.API { return g.definition.API }

// Admit returns the composite with the CRD's defaults, or why it is refused.
func (g *Gate) Admit(composite renderer.Object) (renderer.Object, []inputs.Refusal) {
	stored, problems := g.Kind.Admit(composite)
	var refusals []inputs.Refusal
	for _, p := range problems {
		if p.Class == apply.Unchecked {
			continue
		}
		refusal := inputs.Refusal{Path: p.Path, Message: p.String(), Unknown: p.Class == apply.UnknownField}
		if len(p.Path) > 0 && p.Path[0].Key == "spec" {
			refusal.Declared = g.definition.Place(p.Path)
		}
		refusals = append(refusals, refusal)
	}
	return stored, refusals
}
