package pipelines

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/renderer"
)

// wantedRatio is how many of our renders one of Crossplane's must be worth, in CPU.
const wantedRatio = 30

// BenchmarkRender compares the CPU of one render. Ours includes the garbage collector's.
// Crossplane's leaves out that of the functions, which are running already.
func BenchmarkRender(b *testing.B) {
	text, err := os.ReadFile("testdata/typical.yaml")
	if err != nil {
		b.Fatal(err)
	}
	crossplane := harness.StartRenderer(b, templating, patching, environments)
	typical := newAPI(b, parse(string(text)), "Namespaced")
	spec := parse(`{text: "example.com/shop:1.0", count: 3, tier: small, tags: {team: red}, items: [{name: http, port: 80}, {name: admin, port: 81}]}`)
	in := renderer.Input{Name: "shop", Namespace: "team", Spec: spec.(object), Complete: true}
	cluster := []object{clusterObjects[0].(object)}
	if !typical.compare(b, crossplane, in, cluster) {
		b.Fatal("the Composition does not render")
	}

	const batch = 20
	var ours, theirs time.Duration
	for b.Loop() {
		rendered, err := crossplane.Render(typical.request(in, cluster))
		if err != nil {
			b.Fatal(err)
		}
		theirs += rendered.CPU
		start := ownCPU(b)
		for range batch {
			if _, _, failure := typical.ours.Reconcile(in, cluster); failure != nil {
				b.Fatal(failure)
			}
		}
		ours += (ownCPU(b) - start) / batch
	}
	ratio := float64(theirs) / float64(ours)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.Seconds()*1000/float64(b.N), "cuegate-ms")
	b.ReportMetric(theirs.Seconds()*1000/float64(b.N), "crossplane-ms")
	b.ReportMetric(ratio, "ratio")
	if ratio < wantedRatio {
		b.Errorf("Crossplane takes %.0f times our CPU, and the target is %d", ratio, wantedRatio)
	}
}

// BenchmarkCheck measures a full check of each example, with the search and without the cache. The CPU includes the worker's.
func BenchmarkCheck(b *testing.B) {
	program := harness.Binary(b, "cuegate")
	for _, name := range []string{"website", "workspace"} {
		b.Run(name, func(b *testing.B) {
			var cpu time.Duration
			for b.Loop() {
				cmd := exec.Command(program, "check", "--offline", "--no-cache", filepath.Join("../../examples/compositions", name))
				if output, err := cmd.CombinedOutput(); err != nil {
					b.Fatalf("%v\n%s", err, output)
				}
				cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			}
			each := cpu / time.Duration(b.N)
			b.ReportMetric(each.Seconds()*1000, "cpu-ms")
			if each >= time.Second {
				b.Errorf("a check takes %s, and the target is under a second", each)
			}
		})
	}
}

func ownCPU(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
