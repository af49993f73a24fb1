// Package engine loads a module once and renders it many times. The linter and the function
// in the cluster both render through it, so they cannot disagree.
package engine

import (
	"cmp"
	"path/filepath"
	"sync"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/load"
	"cuelang.org/go/mod/modconfig"

	"github.com/cuegate/cuegate/internal/cue/loaded"
	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/cue/prune"
	"github.com/cuegate/cuegate/internal/cue/secretflow"
	"github.com/cuegate/cuegate/internal/cue/usage"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
)

var (
	outPath          = cue.ParsePath("out")
	inputPath        = cue.ParsePath("out.input")
	requirementsPath = cue.ParsePath("out.requirements")
	resourcesPath    = cue.ParsePath("out.resources")
	statusPath       = cue.ParsePath("out.status")
	conditionsPath   = cue.ParsePath("out.conditions")
	eventsPath       = cue.ParsePath("out.events")
	contextPath      = cue.ParsePath("out.context")
)

// Options says how to load a module.
type Options struct {
	// Registry serves dependencies. Nil means the one that CUE_REGISTRY names.
	Registry modconfig.Registry
}

// Module is a loaded module. It is safe for concurrent use.
type Module struct {
	dir        string
	root       string // of the CUE module, which may lie above dir
	authorship loaded.Authorship
	instance   *build.Instance
	value      cue.Value
	locator    locate.Locator

	// traits is the ID of the traits' package, where the module imports it.
	traits string
	// takes holds the OptionalInputs that the module opted in to.
	takes map[string]bool
	// usuallyRequired names the requirements that the module has with no input, so that most
	// renders can seed their buckets in the first evaluation.
	usuallyRequired []string
	declared        Declarations
	observedShape   func() *usage.Shape
	refusals        func() map[Place]refusal
	secrets         func() *secretflow.Flow
}

// Declarations are a module's optional #Kinds, #Requires and #Pipeline, in the fields of those names.
// Unknown lists the fields of these that this release does not know, and ignores.
type Declarations = renderer.Declarations

// Load builds the CUE package in dir. A fault in the module is an *Error.
func Load(dir string, opts Options) (_ *Module, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	m := &Module{dir: dir, root: cmp.Or(source.Nearest(dir, "cue.mod"), dir)}
	defer m.survive(StageLoad, &err)
	m.locator = locate.Locator{Own: m.Owns, Borrowed: isInput}
	m.observedShape = sync.OnceValue(m.findObservedShape)
	m.refusals = sync.OnceValue(m.findRefusals)
	m.secrets = sync.OnceValue(m.readSecrets)

	reach := loaded.Survey(dir)
	m.authorship = reach.Authorship
	if reach.Refused != nil {
		return nil, m.plainError(StageLoad, reach.Refused.Place, nil, reach.Refused.Message)
	}
	m.instance = load.Instances([]string{"."}, &load.Config{Dir: dir, Registry: opts.Registry})[0]
	if m.instance.Err != nil {
		return nil, cmp.Or(m.newerLanguage(), m.loadError(m.instance.Err))
	}
	if err := m.checkNesting(); err != nil {
		return nil, err
	}
	m.locator.Package, m.traits = m.instance.ID(), m.traitsID()
	prune.Imports(m.instance, m.Owns)
	m.value = cuecontext.New().BuildInstance(m.instance)
	if err := m.value.Err(); err != nil {
		return nil, m.loadError(err)
	}
	if err := m.readDeclarations(); err != nil {
		return nil, err
	}
	m.takes = map[string]bool{}
	for _, name := range OptionalInputs() {
		m.takes[name] = m.value.LookupPath(cuePath(Path{}.Key("input", name))).Exists()
	}
	if fields, err := m.value.LookupPath(requirementsPath).Fields(); err == nil {
		for fields.Next() {
			m.usuallyRequired = append(m.usuallyRequired, fields.Selector().Unquoted())
		}
	}
	return m, nil
}

func isInput(path cue.Path) bool {
	selectors := path.Selectors()
	return len(selectors) >= 2 && selectors[0].String() == "out" && selectors[1].String() == "input"
}

// Dir is the absolute folder that the module was loaded from.
func (m *Module) Dir() string { return m.dir }

// Path is the module's path with its major version, such as example.com/web@v0.
func (m *Module) Path() string { return m.instance.Module }

// Value is the module's package, with no input filled in.
func (m *Module) Value() cue.Value { return m.value }

// Files is the syntax of the module's package. It must not be changed.
func (m *Module) Files() []*ast.File { return m.instance.Files }

// Observes reports whether the module opted in to observed resources.
func (m *Module) Observes() bool { return m.takes[InputObservedResources] }

// Takes reports whether the module opted in to one of OptionalInputs.
func (m *Module) Takes(input string) bool { return m.takes[input] }

// Declarations returns what the module declares beside the contract, with defaults filled in.
func (m *Module) Declarations() Declarations { return m.declared }

// Owns reports whether a file is the author's, and not a dependency's or a vendored one.
func (m *Module) Owns(file string) bool { return m.authorship.Owns(file) }

// Place returns the author's line for the value at path, from the root of the package.
func (m *Module) Place(path Path) Place {
	return m.locator.Find(m.value, path).Value().Or(m.top())
}

// top is the place of last resort.
func (m *Module) top() Place {
	if m.instance != nil && len(m.instance.Files) > 0 {
		return source.Line(m.instance.Files[0].Filename, 1)
	}
	return source.Line(filepath.Join(m.root, "cue.mod", "module.cue"), 1)
}
