package loader

import (
	"context"
	"errors"
	"strings"
	"sync"

	"cuelang.org/go/mod/modconfig"
	"cuelang.org/go/mod/modfile"
	"cuelang.org/go/mod/module"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/cue/definition"
	"github.com/cuegate/cuegate/internal/cue/loaded"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/cuemodule"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
)

func (l *Loader) loadCUE(api *API) {
	api.Files = func() []string { return discover.CUEFiles(api.Dir) }
	api.SharedFiles = func() []string { return loaded.Shared(api.Dir) }
	if err := l.withCUE(api, "loading the module", func(options engine.Options) { l.buildCUE(api, options) }); err != nil {
		api.LoadErr = err
	}
}

func (l *Loader) buildCUE(api *API, options engine.Options) {
	built, err := engine.Load(api.Dir, options)
	if err != nil {
		api.LoadErr = err
		return
	}
	module := cuemodule.New(built)
	api.Name = built.Path()
	_, api.Major, _ = strings.Cut(api.Name, "@")
	api.Renderer = module
	api.Scope = module.Scope()
	api.XRD, api.XRDProblems = definition.FromModule(built.Value(), built.Owns)
	api.Vet = func(dirs []string) []renderer.Problem {
		var problems []renderer.Problem
		// A runaway has a finding of its own.
		_ = l.withCUE(api, "vetting the module", func(options engine.Options) { problems = built.Vet(dirs, options) })
		return problems
	}
}

// withCUE runs an evaluation that loads CUE under the watchdog.
func (l *Loader) withCUE(api *API, what string, evaluate func(engine.Options)) error {
	return l.Guarded(api.Target, watchdog.Evaluation{What: what, Place: api.Top}, func(task *watchdog.Task) {
		evaluate(engine.Options{Registry: &watchedRegistry{Registry: l.Registry, api: api, task: task}})
	})
}

// watchedRegistry keeps downloads off the watchdog's clock, and notes network trouble,
// which CUE's loader passes on as text only.
type watchedRegistry struct {
	modconfig.Registry
	api  *API
	task *watchdog.Task
	mu   sync.Mutex
}

func (r *watchedRegistry) ModFile(ctx context.Context, version module.Version) (*modfile.File, error) {
	defer r.task.Wait()()
	file, err := r.Registry.ModFile(ctx, version)
	return file, r.note(err)
}

func (r *watchedRegistry) Fetch(ctx context.Context, version module.Version) (module.SourceLoc, error) {
	defer r.task.Wait()()
	location, err := r.Registry.Fetch(ctx, version)
	return location, r.note(err)
}

func (r *watchedRegistry) note(err error) error {
	if err != nil && !errors.Is(err, oci.ErrAbsent) && !errors.Is(err, modules.ErrNoRegistry) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.api.Unreachable = err
	}
	return err
}
