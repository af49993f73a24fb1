// Command bench measures cuegate beside cuefn on generated workloads, and prints tables in Markdown.
// It needs Linux, and bin/cuegate and bin/cuegate-function built.
//
//	go run ./bench -peer path/to/cuefn
//
// It exits with 1 if a target is missed.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// bench is one run of the program.
type bench struct {
	bin, peer, earlier, baseline, module string
	rounds                               int
	// dir holds the workloads and the caches.
	dir    string
	missed []string
}

func main() {
	b := &bench{}
	flag.StringVar(&b.peer, "peer", "", "path of a cuefn binary")
	flag.StringVar(&b.earlier, "earlier", "", "absolute path of an earlier cuegate-function, for the pod section")
	flag.StringVar(&b.baseline, "baseline", "", "absolute path of an earlier cuegate, for the search section")
	flag.StringVar(&b.bin, "bin", "../bin", "folder of cuegate and cuegate-function")
	flag.StringVar(&b.module, "module", "../examples/webapp", "module for the check section; cuefn must be able to load it offline")
	flag.IntVar(&b.rounds, "rounds", 5, "measurements of each figure, of which the median is shown")
	only := flag.String("only", "calls,burst,soak,test,check,scale,golden",
		"sections to run; three more need no peer: modules; search, which needs cue; and pod, which needs root and podman")
	flag.Parse()
	if err := b.run(strings.Split(*only, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	if len(b.missed) > 0 {
		fmt.Printf("\nMissed: %s.\n", strings.Join(b.missed, "; "))
		os.Exit(1)
	}
}

func (b *bench) run(names []string) (err error) {
	if runtime.GOOS != "linux" {
		return errors.New("CPU and memory are read from Linux")
	}
	needsPeer := slices.ContainsFunc(names, func(name string) bool { return !slices.Contains([]string{"modules", "search", "pod"}, name) })
	if b.peer == "" && needsPeer || b.rounds < 1 {
		return errors.New("give -peer, the path of a cuefn binary, and at least one round")
	}
	for _, path := range []*string{&b.peer, &b.bin, &b.module} {
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	if b.dir, err = os.MkdirTemp("", "cuegate-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	sections := map[string]func() error{
		"calls": b.calls, "burst": b.burst, "soak": b.soak, "test": b.test, "check": b.check, "scale": b.scale, "golden": b.wrongGolden,
		"pod": b.pod, "search": b.search, "modules": b.manyModules,
	}
	for _, name := range names {
		if sections[name] == nil {
			return fmt.Errorf("there is no section %q", name)
		}
		if err := sections[name](); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// env keeps both programs from the user's settings and from any outside registry.
func (b *bench) env(registry string) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.dir, "CUE_REGISTRY=" + registry}
}

// verdict is a table's last cell.
func (b *bench) verdict(name, target string, met bool) string {
	if met {
		return target + ": met"
	}
	b.missed = append(b.missed, name)
	return target + ": **missed**"
}
