// Command planted measures how many one-line defects in the examples the search for inputs finds.
// It needs bin/cuegate built.
//
//	go run ./planted
//
// It exits with 1 if the search finds fewer than 95%, and with 2 if a defect is not confirmed.
package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/yaml"
)

//go:embed defects.txt
var list string

// defect replaces old with planted in one line of an example. witness shows that this breaks it.
type defect struct {
	line             int
	example, fixture string
	old, planted     string
	witness          map[string]any
}

type bench struct{ binary, examples, search string }

func main() {
	var b bench
	flag.StringVar(&b.binary, "cuegate", "../bin/cuegate", "the binary to measure")
	flag.StringVar(&b.examples, "examples", "../examples", "folder of the examples")
	flag.StringVar(&b.search, "search", "default", "depth of the search")
	only := flag.String("only", "", "regexp for the lines of defects.txt to plant, by number")
	flag.Parse()
	found, total, err := b.run(*only)
	if err != nil {
		fmt.Fprintln(os.Stderr, "planted:", err)
		os.Exit(2)
	}
	fmt.Printf("found %d of %d (%.1f%%)\n", found, total, 100*float64(found)/float64(total))
	if found*100 < total*95 {
		os.Exit(1)
	}
}

func parse(text string) ([]defect, error) {
	var defects []defect
	var d defect
	for i, line := range strings.Split(text, "\n") {
		switch mark, rest, _ := strings.Cut(line, " "); mark {
		case "=":
			d.example, d.fixture, _ = strings.Cut(rest, " ")
		case "-":
			d.line, d.old = i+1, rest
		case "+":
			d.planted = rest
		case "!":
			d.witness = nil
			if yaml.Unmarshal([]byte("{"+rest+"}"), &d.witness) != nil {
				return nil, fmt.Errorf("defects.txt:%d: the witness is not YAML", i+1)
			}
			defects = append(defects, d)
		}
	}
	return defects, nil
}

func (b *bench) run(only string) (found, total int, err error) {
	defects, err := parse(list)
	if err != nil {
		return 0, 0, err
	}
	selected, err := regexp.Compile("^(" + only + ")$")
	if err != nil {
		return 0, 0, err
	}
	defects = slices.DeleteFunc(defects, func(d defect) bool { return only != "" && !selected.MatchString(fmt.Sprint(d.line)) })
	// With nothing planted there must be no finding, or any finding would count as a find.
	for _, d := range slices.CompactFunc(slices.Clone(defects), func(a, b defect) bool { return a.example == b.example }) {
		d.old, d.witness = "", nil
		if findings, err := b.check(d, b.search); err != nil || len(findings) > 0 {
			return 0, 0, errors.Join(err, fmt.Errorf("%s is not clean: %v", d.example, findings))
		}
	}

	severities, errs := make([]string, len(defects)), make([]error, len(defects))
	var group sync.WaitGroup
	slots := make(chan struct{}, runtime.NumCPU())
	for i, d := range defects {
		slots <- struct{}{}
		group.Go(func() {
			defer func() { <-slots }()
			severities[i], errs[i] = b.measure(d)
			if errs[i] != nil {
				errs[i] = fmt.Errorf("defects.txt:%d: %w", d.line, errs[i])
			} else if severities[i] == "" {
				fmt.Printf("defects.txt:%d: missed in %s: %s\n", d.line, d.example, d.planted)
			}
		})
	}
	group.Wait()
	counts := map[string]int{}
	for _, severity := range severities {
		counts[severity]++
	}
	fmt.Printf("%d errors, %d warnings\n", counts["error"], counts["warning"])
	return len(defects) - counts[""], len(defects), errors.Join(errs...)
}

// measure confirms a defect without the search, and returns the gravest severity that the search gives it.
func (b *bench) measure(d defect) (string, error) {
	confirmed, err := b.check(d, "none")
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(confirmed, func(f finding) bool { return f.Severity == "error" }) {
		return "", errors.New("the witness does not break the module")
	}
	for _, f := range confirmed {
		if f.Severity == "error" && (f.Fixture != "witness" || strings.HasPrefix(f.Rule, "fixture/") || strings.HasPrefix(f.Message, "the module rejects")) {
			return "", fmt.Errorf("the defect shows without the witness, or the witness is rejected: %s", f.Message)
		}
	}
	d.witness = nil
	findings, err := b.check(d, b.search)
	severity := ""
	for _, f := range findings {
		if f.Spec != "" && severity != "error" {
			severity = f.Severity
		}
	}
	return severity, err
}

type finding struct{ Rule, Severity, Message, Fixture, Spec string }

// check returns the errors and warnings of a copy of the example, with the defect planted.
func (b *bench) check(d defect, search string) (findings []finding, err error) {
	dir, err := os.MkdirTemp("", "planted")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(b.examples, d.example))); err != nil {
		return nil, err
	}
	if err := errors.Join(plant(dir, d), replaceFixtures(dir, d)); err != nil {
		return nil, err
	}
	cmd := exec.Command(b.binary, "check", "--format", "json", "--search", search, dir)
	cmd.Env = append(os.Environ(), "CUE_REGISTRY=none")
	output, ended := cmd.Output()
	var report struct{ Findings []finding }
	if err := json.Unmarshal(output, &report); err != nil {
		return nil, errors.Join(err, ended)
	}
	return slices.DeleteFunc(report.Findings, func(f finding) bool { return f.Severity == "notice" || f.Rule == "module/format" }), nil
}

func plant(dir string, d defect) error {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.cue")) // the pattern is valid
	places := 0
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil || d.old == "" {
			return err
		}
		places += bytes.Count(text, []byte(d.old))
		if err := os.WriteFile(path, bytes.ReplaceAll(text, []byte(d.old), []byte(d.planted)), 0o600); err != nil {
			return err
		}
	}
	if places != 1 {
		return fmt.Errorf("%q stands in %d places, not in one", d.old, places)
	}
	return nil
}

// replaceFixtures leaves one fixture, with no expectation that could give a defect away, and the witness.
func replaceFixtures(dir string, d defect) error {
	tests := filepath.Join(dir, "tests")
	archive, err := txtar.ParseFile(filepath.Join(tests, d.fixture+".txtar"))
	if err != nil {
		return err
	}
	archive.Files = slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return strings.HasPrefix(f.Name, "want.") || strings.Contains(f.Name, "/") })
	archive.Files = append(archive.Files, txtar.File{Name: "want.cue", Data: []byte("resources: {}\n")})
	err = errors.Join(os.RemoveAll(tests), os.Mkdir(tests, 0o700), os.WriteFile(filepath.Join(tests, "basic.txtar"), txtar.Format(archive), 0o600))
	if err != nil || d.witness == nil {
		return err
	}
	var composite struct {
		Metadata map[string]any `json:"metadata"`
		Spec     map[string]any `json:"spec"`
	}
	xr := &archive.Files[slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == "xr.yaml" })]
	if err := yaml.Unmarshal(xr.Data, &composite); err != nil {
		return err
	}
	maps.Copy(composite.Spec, d.witness)
	if d.witness["NAME"] != nil {
		composite.Metadata["name"] = d.witness["NAME"]
		delete(composite.Spec, "NAME")
	}
	if xr.Data, err = yaml.Marshal(composite); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(tests, "witness.txtar"), txtar.Format(archive), 0o600)
}
