package rules_test

import (
	"flag"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

// example is testdata/examples/RULE.txtar. Its comment is the sentence that introduces it, and these lines:
//
//   - `with: a b` adds the files of testdata/examples/shared/a.txtar and b.txtar, which are not shown.
//   - `hide: FILE...` names those of its own that are not shown.
//   - `flags: ...` are those of `cuegate check`.
//   - `worker: yes` checks in a process of its own.
//
// Its sections are files, completed as those of a case are, and these:
//
//   - `change FILE` is a patch under review. An empty one deletes the file.
//   - `fix FILE` is a patch that the finding goes away with.
//   - `push REPOSITORY:TAG` is a CRD, which is pushed as a package to the registry that registryName stands for.
type example struct {
	lint.Example
	archive *txtar.Archive
	tree    map[string]string
	// registry is nil where no file names it. The check is then offline.
	registry *registrytest.Registry
}

// registryName is as long as the address that it stands for, so that columns stay the same.
const registryName = "oci.example.com"

var headerLine = regexp.MustCompile(`(?m)^[a-z]+: .*$`)

func readArchive(t *testing.T, name string) *txtar.Archive {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "examples", name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	return archive
}

func readExample(t *testing.T, rule string) *example {
	e := &example{archive: readArchive(t, rule), tree: map[string]string{}}
	e.Intro = strings.TrimSpace(headerLine.ReplaceAllString(string(e.archive.Comment), ""))
	if strings.Contains(string(txtar.Format(e.archive)), registryName) {
		e.registry = registrytest.New(t, registrytest.Options{})
	}

	own := &txtar.Archive{}
	for _, section := range e.archive.Files {
		verb, name, _ := strings.Cut(section.Name, " ")
		switch verb {
		case "change":
			e.Changes = append(e.Changes, lint.ExampleFile{Name: name, Text: string(section.Data)})
		case "fix":
			e.Fixes = append(e.Fixes, lint.ExampleFile{Name: name, Text: string(section.Data)})
		case "push":
			e.push(t, name, section.Data)
		default:
			own.Files = append(own.Files, section)
		}
	}
	for _, name := range e.words("with") {
		shared, _, _ := unpack(readArchive(t, "shared/"+name))
		maps.Copy(e.tree, shared)
	}
	files, _, _ := unpack(own)
	maps.Copy(e.tree, files)

	for _, section := range own.Files {
		name := regexp.MustCompile(`\.txtar/.*`).ReplaceAllString(section.Name, ".txtar")
		file := lint.ExampleFile{Name: name, Text: files[name]}
		if !slices.Contains(e.words("hide"), name) && !slices.Contains(e.Files, file) {
			e.Files = append(e.Files, file)
		}
	}
	command := append([]string{"cuegate", "check"}, e.words("flags")...)
	if len(e.Changes) > 0 {
		command = append(command, "--base", "main")
	}
	e.Command = strings.Join(command, " ")
	return e
}

func (e *example) words(key string) []string { return strings.Fields(header(e.archive, key, "")) }

func (e *example) push(t *testing.T, reference string, text []byte) {
	var crd map[string]any
	if err := yaml.Unmarshal(text, &crd); err != nil {
		t.Fatal(err)
	}
	stream, err := xpkg.Marshal(crd)
	if err != nil {
		t.Fatal(err)
	}
	image, err := stream.Image(nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := remote.Write(e.registry.Ref(t, reference), image, e.registry.Direct()...); err != nil {
		t.Fatal(err)
	}
}

// patched returns a tree after some patches. A patch that only adds lines appends them.
func patched(t *testing.T, tree map[string]string, patches []lint.ExampleFile) map[string]string {
	tree = maps.Clone(tree)
	for _, patch := range patches {
		before, after := "", ""
		for line := range strings.Lines(patch.Text) {
			if line[0] != '+' {
				before += line[1:]
			}
			if line[0] != '-' {
				after += line[1:]
			}
		}
		text := tree[patch.Name]
		switch {
		case patch.Text == "":
			delete(tree, patch.Name)
		case before == "":
			tree[patch.Name] = text + after
		case strings.Count(text, before) == 1:
			tree[patch.Name] = strings.Replace(text, before, after, 1)
		default:
			t.Fatalf("%s does not have these lines exactly once:\n%s", patch.Name, before)
		}
	}
	return tree
}

// findings checks a tree, and returns the findings of one rule. An error of another fails the test.
func (e *example) findings(t *testing.T, tree map[string]string, rule string) []lint.Finding {
	report, err := rules.Check(t.Context(), e.setUp(t, tree))
	if report == nil || err != nil && rule != "config/invalid" {
		t.Fatal(err)
	}
	var found []lint.Finding
	for _, f := range report.Findings {
		if f.Rule == rule {
			found = append(found, f)
		} else if f.Severity == lint.Error {
			t.Errorf("unexpected:\n%s", printed(t, f))
		}
	}
	return found
}

func (e *example) setUp(t *testing.T, tree map[string]string) lint.Options {
	options := lint.Options{CacheDir: registrytest.CacheDir(t), NoCache: true}
	flags := flag.NewFlagSet("check", flag.ContinueOnError)
	flags.BoolVar(&options.Live, "live", false, "")
	flags.BoolVar(&options.Offline, "offline", e.registry == nil, "")
	flags.StringVar(&options.Search, "search", "", "")
	flags.StringVar(&options.XRDGolden, "xrd", "", "")
	mebibytes := flags.Uint64("max-memory", 0, "")
	if err := flags.Parse(e.words("flags")); err != nil {
		t.Fatal(err)
	}
	options.MaxMemory = *mebibytes << 20
	if len(e.words("worker")) > 0 {
		options.Worker = worker
	}

	root := ""
	if len(e.Changes) > 0 || tree[".gitignore"] != "" {
		root, options.Base = e.commit(t, tree)
	} else {
		root = writeTree(t, e.withRegistryAddress(tree))
	}
	options.Paths = []string{root}
	if options.XRDGolden != "" {
		options.XRDGolden = filepath.Join(root, options.XRDGolden)
	}
	return options
}

// commit returns a repository whose work tree is head, and the base of the example's changes, if it has any.
func (e *example) commit(t *testing.T, head map[string]string) (root, base string) {
	repo := gittest.New(t)
	if len(e.Changes) > 0 {
		base = repo.Commit(e.tree)
		repo.Git("rm", "-r", "--quiet", ".")
	}
	repo.Commit(head)
	return repo.Dir, base
}

func (e *example) withRegistryAddress(tree map[string]string) map[string]string {
	if e.registry == nil {
		return tree
	}
	tree = maps.Clone(tree)
	for name, text := range tree {
		tree[name] = strings.ReplaceAll(text, registryName, e.registry.Host)
	}
	return tree
}

var digest = regexp.MustCompile(`(sha256:)[0-9a-f]{64}`)

// withRegistryName also shortens digests, which depend on the compression of Go's version.
func (e *example) withRegistryName(text string) string {
	if e.registry == nil {
		return text
	}
	return digest.ReplaceAllString(strings.ReplaceAll(text, e.registry.Host, registryName), "$1…")
}
