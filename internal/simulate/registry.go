package simulate

import (
	"context"
	"errors"
	"sync"

	"cuelang.org/go/mod/modconfig"
	"cuelang.org/go/mod/modfile"
	"cuelang.org/go/mod/module"

	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
)

// Registry serves the module's dependencies to a task that loads CUE.
func (m *Module) Registry(task *watchdog.Task) modconfig.Registry {
	return &watchedRegistry{Registry: m.Run.registry, module: m, task: task}
}

// watchedRegistry keeps downloads off the watchdog's clock, and notes network trouble,
// which CUE's loader passes on as text only.
type watchedRegistry struct {
	modconfig.Registry
	module *Module
	task   *watchdog.Task
	mu     sync.Mutex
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
		r.module.Unreachable = err
	}
	return err
}
