package simulate

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/kubeversion"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/renderer/bundle"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
	"github.com/cuegate/cuegate/lint"
)

// Module is a CUE module or a bundle, with all that has been worked out about it.
type Module struct {
	Run *Run
	discover.Target
	// Name is the CUE module's path, or the bundle's name.
	Name string

	// Config is never nil. Where ConfigErr is set it is empty, and nothing else was loaded.
	Config    *config.Config
	ConfigErr error

	// CUE is nil for a bundle, and where LoadErr is set.
	CUE     *engine.Module
	LoadErr error
	// Unreachable is why a dependency could not be asked for. The module may be sound.
	Unreachable error

	// Conversion is nil for a CUE module.
	Conversion *bundle.Conversion

	// XRD is nil where none can be made.
	XRD         *xrd.Definition
	XRDProblems []xrd.Problem
	// AllXRDProblems adds what the API server and Crossplane would refuse.
	AllXRDProblems func() []xrd.Problem

	// Gate admits composites. It is nil where the XRD gives no CRD that could be served.
	Gate func() *Gate
	// Refs holds the references in the module's package.
	Refs func() *refs.Graph
	// Fixtures runs the fixtures.
	Fixtures func() *Suite
	// Renders returns the renders of the fixtures that expect success, and their first reconciles.
	Renders func() []*Render

	specPlace  func() source.Place
	cluster    *cluster
	remembered []*Render
	contracts  lazyContracts
	late       *lateObjects
}

func load(run *Run, target discover.Target) *Module {
	m := &Module{Run: run, Target: target}
	m.Gate = sync.OnceValue(m.newGate)
	m.AllXRDProblems = sync.OnceValue(func() []xrd.Problem {
		if m.XRD == nil {
			return m.XRDProblems
		}
		return slices.Concat(m.XRDProblems, m.XRD.Validate())
	})
	m.Refs = sync.OnceValue(func() *refs.Graph { return refs.Build(m.CUE.Files()) })
	m.specPlace = sync.OnceValue(func() source.Place { return m.CUE.Place(fieldpath.New("#Spec")) })
	m.Forget()
	if m.Config, m.ConfigErr = config.Find(target.Dir); m.ConfigErr != nil {
		m.Config = &config.Config{}
		return m
	}
	if err := kubeversion.Set(cmp.Or(run.Options.Kubernetes, string(m.Config.Kubernetes), kubeversion.Default)); err != nil {
		// An earlier revision, or another team's module, is still good for its XRD.
		m.ConfigErr = source.Errorf(m.Config.Place(fieldpath.New("kubernetes")).Or(m.Top()),
			"%v; check modules with different Kubernetes versions in separate runs, or pass --kubernetes", err)
	}
	if target.Bundle != "" {
		m.loadBundle()
		return m
	}
	task := m.Watch("loading the module", "", m.Top())
	defer task.Done()
	if m.CUE, m.LoadErr = engine.Load(target.Dir, engine.Options{Registry: m.Registry(task)}); m.LoadErr == nil {
		m.Name = m.CUE.Path()
		m.XRD, m.XRDProblems = xrd.FromModule(m.CUE.Value(), m.CUE.Owns)
	}
	return m
}

// Forget drops the renders, which are most of a module's memory.
func (m *Module) Forget() {
	m.Fixtures = sync.OnceValue(m.runFixtures)
	m.Renders = sync.OnceValue(m.fixtureRenders)
	m.cluster, m.remembered, m.late = newCluster(m), nil, &lateObjects{}
}

// Top is the place for what concerns the module as a whole.
func (m *Module) Top() source.Place {
	if file := filepath.Join(m.Dir, "cue.mod", "module.cue"); m.Bundle == "" && source.Exists(file) {
		return source.Line(file, 1)
	}
	if files := discover.CUEFiles(m.Dir); m.Bundle == "" && len(files) > 0 {
		return source.Line(files[0], 1)
	}
	return source.Line(cmp.Or(m.Bundle, m.Dir), 1)
}

// Files lists the files that the module's author writes by hand.
func (m *Module) Files() []string {
	if m.Bundle != "" {
		return m.bundleFiles()
	}
	files := discover.CUEFiles(m.Dir)
	for _, c := range m.Fixtures().Cases {
		files = append(files, c.Path)
	}
	return files
}

// Search returns how deep the module's inputs are searched.
func (m *Module) Search() string {
	return cmp.Or(m.Run.Options.Search, m.Config.Search, lint.SearchDefault)
}

// Watch puts an evaluation under the watchdog, until the task's Done.
func (m *Module) Watch(what, fixture string, at source.Place) *watchdog.Task {
	return m.Run.dog.Watch(watchdog.Task{Owner: m.Dir, What: what, Fixture: fixture, Place: at})
}
