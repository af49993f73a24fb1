package simulate

import (
	"cmp"
	"context"
	"slices"

	"github.com/cuegate/cuegate/internal/crossplane/fnclient"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/renderer/composition/external"
	"github.com/cuegate/cuegate/internal/worker/container"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
	"github.com/cuegate/cuegate/lint"
)

func newRegistryClient(options lint.Options) *oci.Client {
	return oci.New(oci.Options{CacheDir: options.CacheDir, Offline: options.Offline, Refresh: options.Refresh, Logins: options.Logins})
}

// NewFunctionHost returns what runs real functions under the options' limits.
func NewFunctionHost(ctx context.Context, options lint.Options) *container.Host {
	return container.NewHost(ctx, newRegistryClient(options), container.Options{
		Engine:  options.ContainerEngine,
		Timeout: cmp.Or(options.Timeout, watchdog.Default.Time),
		Memory:  cmp.Or(options.MaxMemory, watchdog.Default.Memory),
	})
}

// initFunctions gives the run containers of its own, which end with its context.
func (r *Run) initFunctions() {
	r.loader.Functions = external.Access{Ctx: r.Ctx, Images: r.Options.AllowFunctions, Builtins: r.Options.RealFunctions, Registry: r.OCI}
	r.loader.Functions.FromBase = r.Options.Unreviewed
	r.CallFunctionsWith(NewFunctionHost(r.Ctx, r.Options).Call)
}

// CallFunctionsWith lets several runs share their containers. It must come before the first Module.
func (r *Run) CallFunctionsWith(call fnclient.Caller) {
	r.loader.Functions.Call = func(c fnclient.Call) fnclient.Answer {
		// A call has a limit of its own, and may first wait for a download or for another module's call.
		defer r.loader.Dog.Pause()()
		return call(c)
	}
}

// AllowFunctionsOfBase puts a base's images in the place of those that each module's settings allow.
// It must come before the first Module.
func (r *Run) AllowFunctionsOfBase(images []string) {
	r.loader.Functions.Images = slices.Concat(r.Options.AllowFunctions, images)
	r.loader.Functions.FromBase = true
}
