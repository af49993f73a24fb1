package worker

import (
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
	"runtime/metrics"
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
	go exitWithParent()
	// One render at a time has no use for more threads, and idle ones would spin.
	runtime.GOMAXPROCS(1)
	debug.SetMemoryLimit(maxMemory / 4 * 3)
	debug.SetMaxStack(int(maxMemory / 4))
	heap := newHeap()

	jobs, replies := gob.NewDecoder(in), gob.NewEncoder(out)
	loaded := modules{}
	for done := 1; ; done++ {
		var job Job
		if err := jobs.Decode(&job); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := replies.Encode(true); err != nil {
			return err
		}
		reply, err := loaded.answer(job)
		if err != nil {
			reply.Failure = err.Error()
		}
		reply.Worn = heap.tune() > maxMemory/4 || done >= maxJobs
		if err := replies.Encode(reply); err != nil {
			return err
		}
	}
}

// exitWithParent ends a render that outlives a killed server.
func exitWithParent() {
	for parent := os.Getppid(); os.Getppid() == parent; {
		time.Sleep(500 * time.Millisecond)
	}
	os.Exit(1)
}

// heap trades a bounded amount of memory for fewer collections, which are much of a render's cost.
type heap struct {
	live    []metrics.Sample
	percent int64
}

func newHeap() *heap {
	h := &heap{live: []metrics.Sample{{Name: "/gc/heap/live:bytes"}}}
	h.tune()
	return h
}

// tune returns the size of the live heap.
func (h *heap) tune() int64 {
	const headroom, large = 96 << 20, 6 << 20
	metrics.Read(h.live)
	live := int64(h.live[0].Value.Uint64())
	// Each collection marks the loaded schemas again, so large ones are worth more room.
	most := int64(3)
	if live > large {
		most = 8
	}
	if percent := 100 * min(max(headroom/(live+1), 1), most); percent != h.percent {
		h.percent = percent
		debug.SetGCPercent(int(percent))
	}
	return live
}

// modules holds what a worker has loaded, by Job.Key.
type modules map[string]*engine.Module

func (m modules) answer(job Job) (Reply, error) {
	if m[job.Key] == nil {
		if job.Source == nil {
			return Reply{Unloaded: true}, nil
		}
		loaded, err := engine.Load(job.Source.Dir, engine.Options{Registry: folders(job.Source.Dependencies)})
		if err != nil {
			return Reply{}, err
		}
		m[job.Key] = loaded
	}
	req := &fnv1.RunFunctionRequest{}
	if err := proto.Unmarshal(job.Request, req); err != nil {
		return Reply{}, fmt.Errorf("cannot read the request: %w", err)
	}
	rsp, err := function.Respond(m[job.Key], req)
	if err != nil {
		return Reply{}, err
	}
	data, err := proto.Marshal(rsp)
	return Reply{Response: data}, err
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
