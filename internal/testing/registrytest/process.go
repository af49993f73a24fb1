package registrytest

import (
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

const hostVariable, cacheVariable = "REGISTRYTEST_HOST", "REGISTRYTEST_CACHE"

// Race runs the current test again in several processes, which Racer tells of this registry and of one cache folder.
// No blob is served until each process has asked for one, so that all of them find the cache cold.
func (r *Registry) Race(t *testing.T, cache string) {
	t.Helper()
	const processes = 3
	var asked atomic.Int64
	together := make(chan struct{})
	release := sync.OnceFunc(func() { close(together) })
	r.SetFault(func(_ http.ResponseWriter, req *http.Request) bool {
		if strings.Contains(req.URL.Path, "/blobs/") {
			if asked.Add(1) == processes {
				release()
			}
			<-together
		}
		return false
	})
	var racers sync.WaitGroup
	for range processes {
		racers.Go(func() {
			defer release() // one that fails early must not hold up the others
			racer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
			racer.Env = append(os.Environ(), hostVariable+"="+r.Host, cacheVariable+"="+cache)
			if output, err := racer.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
	racers.Wait()
	if asked.Load() < processes {
		t.Errorf("%d processes asked for %d blobs", processes, asked.Load())
	}
}

// Racer reports whether Race started this process, and with which registry and cache folder.
func Racer() (host, cache string, ok bool) {
	host, ok = os.LookupEnv(hostVariable)
	return host, os.Getenv(cacheVariable), ok
}

// Allocated returns how many bytes the process allocates while work runs, which bounds what work holds.
func Allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}
