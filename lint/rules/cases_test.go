package rules_test

import (
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cuegate/cuegate/internal/cue/library"
	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/internal/testing/testtree"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

// A case, testdata/FAMILY/NAME.txtar, is a tree that is checked.
//
//   - A line that must get a finding ends with ` <<< RULE SEVERITY text in the message`, once for
//     each finding. The text may run on into ` fix: the remedy`. The marks are taken off before the check.
//   - Any other error fails the case, and so does any other finding of the folder's family, or of
//     the families in a header line `families: a b`. Layout is judged only in the family module.
//   - tests/NAME.txtar/SECTION is one section of a fixture.
//   - Where the tree's top has a CUE file, it gets what it lacks of starter, below.
//   - The files under base/ replace their namesakes in an earlier form of the module, to review against.
//   - With a header line `library: copied`, the module at the top gets the CUE library.
//   - No input is generated, unless the header has a line `search: default`.
//   - With a header line `git: yes` the tree is committed, and so is its base. `xrd: FILE` names a golden XRD.
var starter = map[string]string{
	"cue.mod/module.cue": "module: \"example.com/app@v0\"\nlanguage: version: \"v0.16.0\"\n",
	"api.cue": `package app

#API: {group: "example.com", version: "v1", kind: "App", plural: "apps"}
#Spec: {replicas: *1 | int & >=1 & <=10}
`,
	"transform.cue": `package app

out: {
	input: {spec: #Spec, metadata: {name: string, namespace?: string}}
	resources: {}
}
`,
	"tests/basic.txtar": "-- xr.yaml --\nmetadata: {name: demo, namespace: default}\nspec: {}\n-- want.cue --\nresources: {}\n",
}

// worker is the command line with which the tests' own program checks modules.
var worker = []string{os.Args[0], "worker"}

func TestMain(m *testing.M) {
	if slices.Equal(os.Args, worker) {
		if err := rules.Serve(os.Stdin, os.Stdout); err != nil {
			log.Fatal(err)
		}
		return
	}
	os.Setenv("CUE_REGISTRY", "none")
	stop, err := startCluster()
	if err != nil {
		log.Fatal(err)
	}
	defer stop()
	m.Run()
}

func casePaths(t *testing.T) []string {
	paths, err := filepath.Glob("testdata/*/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	return paths
}

func TestCases(t *testing.T) {
	for _, path := range casePaths(t) {
		family := filepath.Base(filepath.Dir(path))
		t.Run(family+"/"+strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			compareWithMarks(t, readCase(t, path), family)
		})
	}
}

// ruleCase is a case, unpacked.
type ruleCase struct {
	path    string
	archive *txtar.Archive
	// base is nil where no change is reviewed.
	head, base map[string]string
	marks      []mark
}

func readCase(t *testing.T, path string) ruleCase {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	c := ruleCase{path: path, archive: archive}
	c.head, c.base, c.marks = unpack(archive)
	return c
}

func (c ruleCase) check(t *testing.T) *lint.Report {
	report, err := rules.Check(t.Context(), c.setUp(t))
	if err != nil && !slices.ContainsFunc(c.marks, func(m mark) bool { return m.rule == "config/invalid" }) {
		t.Error(err)
	}
	if report == nil {
		t.Fatalf("%s was not checked", c.path)
	}
	return report
}

func (c ruleCase) setUp(t *testing.T) lint.Options {
	options := lint.Options{Search: header(c.archive, "search", "none"), CacheDir: t.TempDir()}
	if header(c.archive, "git", "") == "" {
		options.Paths = []string{writeTree(t, c.head)}
		if c.base != nil {
			options.BaseDir = writeTree(t, c.base)
		}
	} else {
		repo := gittest.New(t)
		if c.base != nil {
			options.Base = repo.Commit(c.base)
		}
		repo.Commit(c.head)
		options.Paths = []string{repo.Dir}
	}
	if header(c.archive, "library", "") == "copied" {
		if _, err := library.Install(options.Paths[0], false); err != nil {
			t.Fatal(err)
		}
	}
	if golden := header(c.archive, "xrd", ""); golden != "" {
		options.XRDGolden = filepath.Join(options.Paths[0], golden)
	}
	return options
}

// mark is a finding that a case expects.
type mark struct {
	file                 string
	line                 int
	rule, severity, text string
}

func (m mark) matches(f lint.Finding) bool {
	return m.file == f.File && m.line == f.Line && m.rule == f.Rule && m.severity == string(f.Severity) && strings.Contains(f.Message+" fix: "+f.Remedy, m.text)
}

func header(archive *txtar.Archive, key, otherwise string) string {
	if m := regexp.MustCompile(`(?m)^` + key + `: (.*)$`).FindSubmatch(archive.Comment); m != nil {
		return string(m[1])
	}
	return otherwise
}

func compareWithMarks(t *testing.T, c ruleCase, family string) {
	report := c.check(t)
	marks := slices.Clone(c.marks)
	judged := append(strings.Fields(header(c.archive, "families", "")), family)
	for _, f := range report.Findings {
		name, _, _ := strings.Cut(f.Rule, "/")
		if i := slices.IndexFunc(marks, func(m mark) bool { return m.matches(f) }); i >= 0 {
			marks = slices.Delete(marks, i, i+1)
		} else if slices.Contains(judged, name) || f.Severity == lint.Error && f.Rule != "module/format" {
			t.Errorf("unexpected: %s:%d: %s %s %s", f.File, f.Line, f.Rule, f.Severity, f.Message)
		}
		checkLanguage(t, c.head, f)
	}
	for _, m := range marks {
		t.Errorf("missing: %s:%d: %s %s %s", m.file, m.line, m.rule, m.severity, m.text)
	}
}

func unpack(archive *txtar.Archive) (head, base map[string]string, marks []mark) {
	head = map[string]string{}
	for _, file := range archive.Files {
		name, text := file.Name, string(file.Data)
		if fixture, section, ok := strings.Cut(name, ".txtar/"); ok {
			name, text = fixture+".txtar", fmt.Sprintf("-- %s --\n%s", section, text)
		}
		head[name] += text
	}
	for name, text := range head {
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			parts := strings.Split(line, " <<< ")
			lines[i] = parts[0]
			for _, part := range parts[1:] {
				words := append(strings.SplitN(part, " ", 3), "", "")
				marks = append(marks, mark{name, i + 1, words[0], words[1], words[2]})
			}
		}
		head[name] = strings.Join(lines, "\n")
	}
	has := func(pattern string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(head)), regexp.MustCompile(pattern).MatchString)
	}
	if has(`^[^/]*\.cue$`) {
		for name, text := range starter {
			if _, given := head[name]; !given && (!strings.HasPrefix(name, "tests/") || !has(`^tests/`)) {
				head[name] = text
			}
		}
	}
	earlier := map[string]string{}
	for name, text := range head {
		if rest, ok := strings.CutPrefix(name, "base/"); ok {
			earlier[rest] = text
			delete(head, name)
		}
	}
	if len(earlier) > 0 {
		base = maps.Clone(head)
		maps.Copy(base, earlier)
	}
	return head, base, marks
}

// writeTree returns a new folder that holds the files, as the root of a repository.
func writeTree(t *testing.T, files map[string]string) string {
	t.Helper()
	files = maps.Clone(files)
	files[".git/HEAD"] = "ref: refs/heads/main\n"
	return testtree.New(t, files)
}
