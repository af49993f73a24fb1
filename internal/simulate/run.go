// Package simulate does the costly work that rules share: it runs an API's fixtures, and sends
// what its renderer answers through Crossplane and the API server.
// Each stage is computed once, when first asked for.
package simulate

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/kube/crds"
	"github.com/cuegate/cuegate/internal/kube/live"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/renderer/bundle"
	"github.com/cuegate/cuegate/internal/renderer/loader"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
	"github.com/cuegate/cuegate/lint"
)

// Run is what the modules of one tree share.
type Run struct {
	Ctx     context.Context
	Options lint.Options
	// Root is the tree's folder: the git root, where there is one.
	Root string
	OCI  *oci.Client
	CRDs *crds.Library
	// Live connects to the kubeconfig's cluster. Only what the user asked to be live may call it.
	Live func() (*live.Cluster, error)

	isFork  bool
	loader  *loader.Loader
	modules memo.Map[discover.Target, *Module]
	images  memo.Map[string, ImageContract]
	index   func() Index
	// asked holds each Question to the index.
	asked sync.Map
}

// NewRun returns a run over the tree at root. The dog may be nil.
func NewRun(ctx context.Context, root string, options lint.Options, dog *watchdog.Dog) *Run {
	client := newRegistryClient(options)
	r := &Run{
		Ctx: ctx, Options: options, Root: root, OCI: client,
		loader: loader.New(client, options.CacheDir),
		CRDs:   crds.NewLibrary(client),
		Live:   sync.OnceValues(func() (*live.Cluster, error) { return live.Connect(ctx) }),
	}
	r.loader.Stdlib = options.Stdlib
	r.loader.Dog = dog
	r.initFunctions()
	r.index = sync.OnceValue(r.ownIndex)
	return r
}

// Fork returns a run over another tree, such as an earlier revision's. It writes no goldens.
func (r *Run) Fork(root string) *Run {
	options := r.Options
	options.Seed, options.Update = false, false
	fork := &Run{Ctx: r.Ctx, Options: options, Root: root, OCI: r.OCI, loader: r.loader, CRDs: r.CRDs}
	fork.isFork = true
	fork.index = sync.OnceValue(fork.ownIndex)
	return fork
}

// Module returns the target, loaded. It is loaded once, whoever asks.
func (r *Run) Module(target discover.Target) *Module {
	return r.modules.Get(target, func() *Module { return load(r, target) })
}

// Parallel calls do for each index below n, a few at a time, until the run is cancelled.
func (r *Run) Parallel(n int, do func(i int)) {
	// The number is fixed, so that a module needs the same memory on any machine.
	atOnce := 4
	if dog := r.loader.Dog; dog != nil && dog.Trace != nil {
		atOnce = 1
	}
	var taken atomic.Int64
	work := func() {
		for r.Ctx.Err() == nil {
			i := int(taken.Add(1)) - 1
			if i >= n {
				return
			}
			do(i)
		}
	}
	// CUE recurses deeply, and each new goroutine has to grow its stack for that. So the caller takes part.
	var helpers sync.WaitGroup
	for range min(n, atOnce) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
}

// Convert converts a bundle that is not checked.
func (r *Run) Convert(file string, settings *config.Config, options bundle.Options) *bundle.Conversion {
	return r.loader.Convert(r.Ctx, file, settings, options)
}
