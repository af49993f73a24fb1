package worker

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"cuelang.org/go/mod/modfile"
	"cuelang.org/go/mod/module"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/function"
)

// maxJobs bounds a worker's life. CUE keeps every field name that it has seen until the process ends.
const maxJobs = 5000

// Serve is the life of a worker process: it answers jobs until in is closed.
func Serve(in io.Reader, out io.Writer, maxMemory int64) error {
	// A signal to the whole process group must not end renders that the server is draining.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	// The parent is read before any job is accepted: a goroutine may first run when the server is dead already.
	go exitWithParent(os.Getppid())
	// One render at a time has no use for more threads, and idle ones would spin.
	runtime.GOMAXPROCS(1)
	debug.SetMaxStack(int(maxMemory / 4))

	input := bufio.NewReader(in)
	orders := gob.NewDecoder(input)
	answers := gob.NewEncoder(out)
	loaded := modules{}
	heap := newHeap()
	for done := 1; ; done++ {
		var o order
		if err := orders.Decode(&o); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		heap.tune(o.Room)
		request := make([]byte, o.RequestSize)
		if _, err := io.ReadFull(input, request); err != nil {
			return err
		}
		if err := answers.Encode(true); err != nil {
			return err
		}

		var a answer
		if loaded[o.Key] == nil && o.Source == nil {
			a.Unloaded = true
		} else {
			a.Reply = loaded.render(o, request)
			a.NeedsRestart = !heap.makeRoom(loaded, o.Key) || done >= maxJobs
		}
		a.Held = heap.held()
		if err := answers.Encode(a); err != nil {
			return err
		}
	}
}

// exitWithParent ends a render that outlives a killed server.
func exitWithParent(parent int) {
	for os.Getppid() == parent {
		time.Sleep(500 * time.Millisecond)
	}
	os.Exit(1)
}

// modules holds what a worker has loaded, by Job.Key.
type modules map[string]*loadedModule

type loadedModule struct {
	*engine.Module
	used time.Time
}

func (m modules) render(o order, request []byte) Reply {
	response, err := m.respond(o, request)
	if err != nil {
		return Reply{Failure: err.Error()}
	}
	return Reply{Response: response}
}

func (m modules) respond(o order, request []byte) ([]byte, error) {
	if m[o.Key] == nil {
		loaded, err := engine.Load(o.Source.Dir, engine.Options{Registry: folders(o.Source.Dependencies)})
		if err != nil {
			return nil, err
		}
		m[o.Key] = &loadedModule{Module: loaded}
	}
	m[o.Key].used = time.Now()
	module := m[o.Key].Module
	if trimmed, ok := trim(request, module.ObservedShape); ok {
		// An error is worded, and its secrets are found, from the real objects.
		if response, err := respond(module, trimmed); err == nil {
			return response, nil
		}
	}
	return respond(module, request)
}

func respond(module *engine.Module, request []byte) ([]byte, error) {
	req := &fnv1.RunFunctionRequest{}
	if err := proto.Unmarshal(request, req); err != nil {
		return nil, fmt.Errorf("cannot read the request: %w", err)
	}
	rsp, err := function.Respond(module, req)
	if err != nil {
		return nil, err
	}
	return proto.Marshal(rsp)
}

// staleAfter is several of Crossplane's poll intervals.
const staleAfter = 10 * time.Minute

// evict drops up to n modules, but never the spared one. Stale ones go first, and then any: XRs are reconciled
// in turn, so the module that was used longest ago is the one that is needed next.
func (m modules) evict(n int, spared string) {
	for _, onlyStale := range []bool{true, false} {
		for key, module := range m {
			if n > 0 && key != spared && (!onlyStale || time.Since(module.used) > staleAfter) {
				delete(m, key)
				n--
			}
		}
	}
}

// folders serves the dependencies that the server has verified, and nothing else.
type folders map[string]string

func (f folders) dir(version module.Version) (string, error) {
	dir, ok := f[version.String()]
	if !ok {
		return "", fmt.Errorf("%s is not listed in cue.mod/module.cue; run `cue mod tidy` and publish again", version)
	}
	return dir, nil
}

func (f folders) Fetch(_ context.Context, version module.Version) (module.SourceLoc, error) {
	dir, err := f.dir(version)
	return module.SourceLoc{FS: module.OSDirFS(dir), Dir: "."}, err
}

func (f folders) ModFile(_ context.Context, version module.Version) (*modfile.File, error) {
	dir, err := f.dir(version)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(filepath.Join(dir, "cue.mod", "module.cue"))
	if err != nil {
		return nil, err
	}
	return modfile.Parse(data, version.String())
}

func (folders) ModuleVersions(context.Context, string) ([]string, error) { return nil, nil }
