package simulate

import (
	"slices"
	"sync"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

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
	// claim gives nil where the XRD offers no claim.
	claim func() *customresource.Kind
}

func (m *Module) newGate() *Gate {
	if m.XRD == nil || m.XRD.CRD == nil {
		return nil
	}
	kind, err := customresource.New(m.XRD.CRD)
	if err != nil {
		return nil // the XRD rules say why
	}
	claim := sync.OnceValue(func() *customresource.Kind {
		if m.XRD.Claim == nil {
			return nil
		}
		claim, _ := customresource.New(m.XRD.Claim) // it has the XR's schema
		return claim
	})
	return &Gate{definition: m.XRD, Kind: kind, claim: claim}
}

// InputGate returns Gate as the interface, which is nil where Gate is.
func (m *Module) InputGate() inputs.Gate {
	switch gate := m.Gate(); {
	case gate == nil:
		return nil
	case m.XRD.IsWritten():
		return writtenGate{gate}
	default:
		return gate
	}
}

// writtenGate is the inputs.Written of an XRD in YAML.
type writtenGate struct{ *Gate }

func (g writtenGate) ClaimKind() string { return g.definition.ClaimKind() }

func (g writtenGate) Serves(apiVersion string) bool {
	return slices.ContainsFunc(g.definition.CRD.Spec.Versions, func(version extv1.CustomResourceDefinitionVersion) bool {
		return version.Served && g.definition.API.Group+"/"+version.Name == apiVersion
	})
}

// API returns the module's #API.
func (g *Gate) API() contract.API { return g.definition.API }

// Admit returns the composite with the CRD's defaults, or why it is refused.
func (g *Gate) Admit(composite renderer.Object) (renderer.Object, []inputs.Refusal) {
	kind := g.Kind
	if composite["kind"] == g.definition.ClaimKind() && g.claim() != nil {
		kind = g.claim()
	}
	stored, problems := kind.Admit(composite)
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
