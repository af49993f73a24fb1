package main

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/cuegate/cuegate/internal/data/source"
)

// searchModules holds modules that are hard on the search in one way each. prepare completes them.
//
//go:embed testdata/search
var searchModules embed.FS

// searchWorkload is a module whose check has a target: a time, or a multiple of the baseline's check of webapp.
type searchWorkload struct {
	name, dir string
	most      time.Duration
	times     float64
}

// search measures a default check, with no cache, of modules that render slowly or admit very much.
func (b *bench) search() error {
	if b.baseline == "" {
		return errors.New("give -baseline, the path of an earlier cuegate")
	}
	examples := filepath.Dir(b.module)
	dir := filepath.Join(b.dir, "search")
	if err := prepare(dir, examples); err != nil {
		return err
	}
	workloads := []searchWorkload{
		// The baseline took 1.3 times what cuefn's check and test take together.
		{name: "`examples/webapp`", dir: b.module, times: 1 / 1.3},
		{name: "`examples/service`", dir: filepath.Join(examples, "service"), times: 1.2},
		{name: "five corev1 types, passed on", dir: filepath.Join(dir, "corev1"), times: 1.2},
		{name: "ten workloads on the traits", dir: filepath.Join(dir, "workloads"), most: 5 * time.Second},
		{name: "an enum of 1,000 copied values", dir: filepath.Join(dir, "enum"), most: 1500 * time.Millisecond},
	}
	invocations := []invocation{{dir: b.module, args: []string{b.baseline, "check", "."}}}
	for _, w := range workloads {
		invocations = append(invocations, b.cuegate(w.dir, "check", "--no-cache", "."))
	}
	costs, err := b.measure(invocations...)
	if err != nil {
		return err
	}
	baseline := costs[0].cpu
	table("CPU of a default `check`, in ms. The baseline takes "+milliseconds(baseline)+" for webapp", "Module", "CPU", "÷ baseline", "Target")
	for i, w := range workloads {
		cpu := costs[i+1].cpu
		most := w.most + time.Duration(w.times*float64(baseline))
		row(w.name, milliseconds(cpu), times(ratio(cpu, baseline)), b.verdict("check of "+w.name, "at most "+milliseconds(most), cpu <= most))
	}
	return nil
}

// prepare writes the modules below dir, with what they import.
func prepare(dir, examples string) error {
	modules, err := fs.Sub(searchModules, "testdata/search")
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, modules); err != nil {
		return err
	}
	for _, name := range []string{"corev1", "enum", "workloads"} {
		text := fmt.Sprintf("module: \"example.com/%s@v0\"\nlanguage: version: \"v0.16.0\"\nsource: kind:      \"self\"\n", name)
		if err := source.WriteFile(filepath.Join(dir, name, "cue.mod", "module.cue"), []byte(text)); err != nil {
			return err
		}
	}
	library := filepath.Join("cue.mod", "pkg")
	return errors.Join(
		os.CopyFS(filepath.Join(dir, "workloads", library), os.DirFS(filepath.Join(examples, "service", library))),
		writeEnum(filepath.Join(dir, "enum")),
		importKubernetes(filepath.Join(dir, "corev1"), filepath.Join(examples, "..", "e2e", "tools")),
	)
}

func writeEnum(dir string) error {
	values := make([]string, 1000)
	for i := range values {
		values[i] = fmt.Sprintf(`"m%d.size%d"`, i/10, i%10)
	}
	return source.WriteFile(filepath.Join(dir, "types.cue"), []byte("package app\n\n#Type: "+strings.Join(values, " | ")+"\n"))
}

// importKubernetes runs `cue get go` in a module, on the version of Kubernetes that the Go module at from requires.
// The one that cuegate links is too new: cue 0.16 does not inline a struct whose JSON tag is empty.
func importKubernetes(dir, from string) error {
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(from, name))
		if err != nil {
			return err
		}
		if err := source.WriteFile(filepath.Join(dir, name), text); err != nil {
			return err
		}
	}
	cmd := exec.Command("cue", "get", "go", "k8s.io/api/core/v1")
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("cue get go: %w\n%s", err, output)
	}
	return nil
}
