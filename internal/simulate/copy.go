package simulate

import (
	"cmp"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
)

// Settings are what an API is checked under.
type Settings struct {
	Config *config.Config
	// CRDFolder is the API's own folder of CRDs, and RepositoryCRDs are those that it gets with no configuration.
	CRDFolder      string
	RepositoryCRDs []string
}

// Settings returns the module's own.
func (m *Module) Settings() Settings {
	return Settings{Config: m.Config, CRDFolder: m.crdFolder, RepositoryCRDs: m.repositoryCRDs}
}

// Under returns the same API under other settings. A kind that these do not define keeps the CRD that it has in m.
func (m *Module) Under(settings Settings) *Module {
	other := newModule(m.Run)
	other.API = m.API
	other.Secrets = m.Secrets
	other.Config = settings.Config
	other.crdFolder = settings.CRDFolder
	other.repositoryCRDs = settings.RepositoryCRDs
	other.fallback = m
	return other
}

// Nested returns the tree's API that defines a kind which m composes, or nil. The result is m's own
// copy, so rendering with it does not disturb that API's check. It has its own Secrets.
func (m *Module) Nested(kind schema.GroupKind) *Module {
	return m.nested.Get(kind, func() *Module {
		for _, target := range m.Run.Named(kind.Group, kind.Kind) {
			inner := m.Run.Module(target)
			if inner.XRD == nil || inner.Renderer == nil || inner.XRD.API.Group != kind.Group || inner.XRD.API.Kind != kind.Kind {
				continue
			}
			own := inner.Under(inner.Settings())
			own.Secrets = &secrets.Set{}
			own.initSecrets()
			own.hideDefaults()
			return own
		}
		return nil
	})
}

// findConfig returns the configuration of a folder. A fork's tree is a copy in a temporary folder,
// which nothing above it governs.
func (r *Run) findConfig(dir string) (*config.Config, error) {
	if r.isFork {
		return config.FindWithin(dir, r.Root)
	}
	return config.Find(dir)
}

// RenderXR renders an XR that another API composes. It returns nil where the XRD or the render rejects it.
func (m *Module) RenderXR(xr Manifest, observed map[string]renderer.Object) *Render {
	if m.Gate() == nil {
		return nil
	}
	in := renderer.Input{Name: cmp.Or(xr.Name, inputs.DefaultName), Observed: observed}
	in.Metadata, _ = xr.Get("metadata").Value.(renderer.Object)
	if m.Scope != contract.ScopeCluster {
		in.Namespace = cmp.Or(xr.Namespace, inputs.DefaultNamespace)
	}
	spec, _ := xr.Get("spec").Value.(renderer.Object)
	stored, refusals := m.Gate().Admit(inputs.Manifest(m.XRD.API, in.Name, in.Namespace, spec))
	if len(refusals) > 0 {
		return nil
	}
	in.Spec, _ = stored["spec"].(renderer.Object)
	r := m.Reconcile(Origin{}, in, nil)
	if r.Err == nil {
		return r
	}
	// It may need an environment, a context or required objects, which only its fixtures can give.
	for _, fixture := range m.Renders() {
		if fixture.Err != nil || len(fixture.Input.Environment)+len(fixture.Input.Context)+len(fixture.Cluster) == 0 {
			continue
		}
		in.Environment = fixture.Input.Environment
		in.Context = fixture.Input.Context
		r = m.Reconcile(Origin{}, in, fixture.Cluster)
		if r.Err == nil {
			return r
		}
	}
	return nil
}

// CRD returns the CRD of a kind, or nil where there is none that can be read.
func (m *Module) CRD(kind schema.GroupKind) *extv1.CustomResourceDefinition {
	found, _ := m.Definition(kind) // the rules on objects report the error
	if found == nil {
		return nil
	}
	return found.CRD
}
