package simulate

import (
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/project/config"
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

// findConfig returns the configuration of a folder. A fork's tree is a copy in a temporary folder,
// which nothing above it governs.
func (r *Run) findConfig(dir string) (*config.Config, error) {
	if r.isFork {
		return config.FindWithin(dir, r.Root)
	}
	return config.Find(dir)
}

// CRD returns the CRD of a kind, or nil where there is none that can be read.
func (m *Module) CRD(kind schema.GroupKind) *extv1.CustomResourceDefinition {
	found, _ := m.Definition(kind) // the rules on objects report the error
	if found == nil {
		return nil
	}
	return found.CRD
}
