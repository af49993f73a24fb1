package simulate

import (
	"cmp"
	"path/filepath"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/kubeversion"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/loader"
	"github.com/cuegate/cuegate/lint"
)

// Module is one API, with all that has been worked out about it.
type Module struct {
	*loader.API
	Run *Run

	// Config is never nil. Where ConfigErr is set it is empty, and nothing else was loaded.
	Config    *config.Config
	ConfigErr error
	// Secrets holds the secret values that were seen in this module, to keep them out of what is printed.
	Secrets *secrets.Set

	gate       func() *Gate
	examples   func() []*Example
	fixtures   func() *Suite
	renders    func() []*Render
	specPlace  func() source.Place
	secrecy    secrecy
	cluster    *cluster
	remembered []*Render
	contracts  lazyContracts
	late       *lateObjects
	// See Settings.
	crdFolder      string
	repositoryCRDs []string
	// fallback supplies the CRDs that the module's settings do not. It is usually nil.
	fallback *Module
	nested   memo.Map[schema.GroupKind, []*Module]
}

func newModule(run *Run) *Module {
	m := &Module{Run: run, Secrets: &secrets.Set{}}
	m.gate = sync.OnceValue(m.newGate)
	m.examples = sync.OnceValue(m.admitExamples)
	m.specPlace = sync.OnceValue(func() source.Place { return m.Renderer.Place(renderer.PartSpec, nil) })
	m.initSecrets()
	m.Forget()
	return m
}

func load(run *Run, target discover.Target) *Module {
	m := newModule(run)
	m.crdFolder = filepath.Join(target.Dir, CRDFolder)
	m.Config, m.ConfigErr = run.findConfig(target.Dir)
	if m.ConfigErr != nil {
		m.Config = &config.Config{}
		m.API = loader.Unread(target)
		return m
	}
	if err := kubeversion.Set(cmp.Or(run.Options.Kubernetes, string(m.Config.Kubernetes), kubeversion.Default)); err != nil {
		// An earlier revision, or another team's module, is still good for its XRD.
		m.ConfigErr = source.Errorf(m.Config.Place(fieldpath.New("kubernetes")).Or(loader.Top(target)),
			"%v; check APIs with different Kubernetes versions in separate runs, or pass --kubernetes", err)
	}
	m.API = run.loader.Load(run.Ctx, target, m.Config)
	m.hideDefaults()
	m.repositoryCRDs = m.repositoryCRDPaths()
	return m
}

// Forget drops the renders, which are most of a module's memory.
func (m *Module) Forget() {
	m.fixtures = sync.OnceValue(m.runFixtures)
	m.renders = sync.OnceValue(m.fixtureRenders)
	m.cluster = newCluster(m)
	m.remembered = nil
	m.late = &lateObjects{}
}

// Gate admits composites. It is nil where the XRD gives no CRD that could be served.
func (m *Module) Gate() *Gate { return m.gate() }

// Fixtures runs the fixtures.
func (m *Module) Fixtures() *Suite { return m.fixtures() }

// Renders returns the renders of the fixtures that expect success, and their first reconciles.
func (m *Module) Renders() []*Render { return m.renders() }

// WrittenFiles lists the files that the author writes by hand: the source and the fixtures.
func (m *Module) WrittenFiles() []string {
	files := m.Files()
	for _, c := range m.Fixtures().Cases {
		files = append(files, c.Path)
	}
	return files
}

// Search returns how deep the module's inputs are searched.
func (m *Module) Search() string {
	return cmp.Or(m.Run.Options.Search, m.Config.Search, lint.SearchDefault)
}
