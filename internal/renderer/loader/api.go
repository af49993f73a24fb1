// Package loader reads an API in any format, and gives its XRD and its renderer.
// It is the one package that knows all the formats.
package loader

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"cuelang.org/go/mod/modconfig"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/bundle"
	"github.com/cuegate/cuegate/internal/renderer/bundle/stdlib"
	"github.com/cuegate/cuegate/internal/renderer/composition/external"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
)

// API is what a loader gives: all that follows from the source alone.
type API struct {
	discover.Target
	// Name is the CUE module's path, or the name of the bundle or the Composition.
	Name string
	// Major is the major version that the source states, such as v1, or "".
	Major string
	// Top is the place for what concerns the API as a whole.
	Top source.Place
	// Files lists the source files that the author writes by hand.
	Files func() []string
	// SharedFiles lists the CUE files of the author's other packages that a module loads.
	SharedFiles func() []string
	// SkipsFixtures is set where the tests folder is another API's, or needs a part of the XRD that is not at hand.
	SkipsFixtures bool
	// ExampleObjects lists the repository's XRs and claims of the API.
	ExampleObjects func() []Example

	// LoadErr is why the source cannot be used.
	LoadErr error
	// Unreachable is why a dependency could not be asked for. The source may be sound.
	Unreachable error

	// XRD is nil where none can be made.
	XRD         *xrd.Definition
	XRDProblems []xrd.Problem
	// AllXRDProblems adds what the API server and Crossplane would refuse.
	AllXRDProblems func() []xrd.Problem
	// Scope is the XRD's or, where there is none, as much as the source says.
	Scope string

	// Renderer is nil where LoadErr is set, for an XRD with no Composition, and for a bundle with an error.
	Renderer renderer.Renderer
	// Conversion is set for a bundle, for the rules and commands that are about bundles.
	Conversion *bundle.Conversion
	// Manifests is set for an ordinary Composition, and for an XRD in YAML that has none.
	Manifests *Manifests
	// Vet evaluates the packages in some folders of a CUE module.
	Vet func(dirs []string) []renderer.Problem
}

// Example is an XR or a claim.
type Example struct {
	*manifests.Object
	// Tentative is set for one that may not be meant as it stands.
	Tentative bool
}

// Loader holds what loading needs beside the files.
type Loader struct {
	// Registry serves CUE dependencies.
	Registry modconfig.Registry
	Stdlibs  *stdlib.Loader
	// Stdlib replaces the stdlib of every bundle, unless it is "".
	Stdlib string
	// Functions runs real functions. Unless its images are a base's, each API's settings add to them.
	Functions external.Access
	// Dog watches each evaluation. It may be nil.
	Dog *watchdog.Dog
}

// New returns a loader that fetches through a client, and keeps downloads in cacheDir.
func New(client *oci.Client, cacheDir string) *Loader {
	return &Loader{Registry: modules.Registry(modules.Options{CacheDir: cacheDir, Client: client}), Stdlibs: stdlib.NewLoader(client)}
}

// Unread returns what is known of a target before it is loaded.
func Unread(target discover.Target) *API {
	api := &API{Target: target, Top: Top(target)}
	api.Files = func() []string { return nil }
	api.SharedFiles = func() []string { return nil }
	api.ExampleObjects = func() []Example { return nil }
	api.AllXRDProblems = func() []xrd.Problem { return nil }
	return api
}

// Load reads a target under its settings. A fault in its source is in the result.
func (l *Loader) Load(ctx context.Context, target discover.Target, settings *config.Config) *API {
	api := Unread(target)
	api.AllXRDProblems = sync.OnceValue(func() []xrd.Problem {
		if api.XRD == nil {
			return api.XRDProblems
		}
		return slices.Concat(api.XRDProblems, api.XRD.Validate())
	})
	switch target.Format {
	case discover.CUEModule:
		l.loadCUE(api)
	case discover.Bundle:
		l.loadBundle(ctx, api, settings)
	case discover.Composition:
		l.loadComposition(api, l.access(settings))
	}
	if api.XRD != nil {
		api.Scope = api.XRD.API.Scope
	}
	return api
}

func (l *Loader) access(settings *config.Config) *external.Access {
	access := l.Functions
	if access.Call == nil {
		return nil
	}
	if !access.FromBase {
		access.Images = slices.Concat(access.Images, settings.Functions.Images)
	}
	return &access
}

// Top returns the place for what concerns a target as a whole.
func Top(target discover.Target) source.Place {
	if target.File != "" {
		return source.Line(target.File, 1)
	}
	if file := filepath.Join(target.Dir, "cue.mod", "module.cue"); source.Exists(file) {
		return source.Line(file, 1)
	}
	if files := discover.CUEFiles(target.Dir); len(files) > 0 {
		return source.Line(files[0], 1)
	}
	return source.Line(target.Dir, 1)
}
