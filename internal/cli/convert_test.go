package cli

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
)

const exampleBundle = "../../examples/postgresql"

// bundleCopy is a copy of the example bundle.
type bundleCopy struct {
	t   *testing.T
	dir string
}

func copyBundle(t *testing.T) bundleCopy {
	b := bundleCopy{t, t.TempDir()}
	b.must(os.CopyFS(b.dir, os.DirFS(exampleBundle)))
	return b
}

func (b bundleCopy) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// edit replaces text in a file, and returns the function that puts it back.
func (b bundleCopy) edit(file, old, updated string) (undo func()) {
	b.t.Helper()
	path := filepath.Join(b.dir, file)
	text, err := os.ReadFile(path)
	b.must(err)
	if !strings.Contains(string(text), old) {
		b.t.Fatalf("%s has no %q", file, old)
	}
	b.must(os.WriteFile(path, []byte(strings.ReplaceAll(string(text), old, updated)), 0o644))
	return func() { b.must(os.WriteFile(path, text, 0o644)) }
}

func (b bundleCopy) expect(code int, text string, args ...string) outcome {
	b.t.Helper()
	got := cuegate(b.t, b.dir, nil, args...)
	if got.code != code || !strings.Contains(got.stdout+got.stderr, text) {
		b.t.Errorf("%v: want exit code %d and %q, got %d:\n%s%s", args, code, text, got.code, got.stdout, got.stderr)
	}
	return got
}

// pushStdlib publishes the copy's stdlib folder as oras would: one layer to a file.
func (b bundleCopy) pushStdlib(registry *registrytest.Registry, path string) {
	b.t.Helper()
	artifact, folder := oci.Artifact{Type: "application/vnd.unknown.artifact.v1"}, os.DirFS(filepath.Join(b.dir, "stdlib"))
	b.must(fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(folder, name)
		artifact.Files = append(artifact.Files, oci.File{
			MediaType: "application/vnd.oci.image.layer.v1.tar", Data: data, Annotations: map[string]string{"org.opencontainers.image.title": name},
		})
		return err
	}))
	image, err := artifact.Image()
	b.must(err)
	b.must(remote.Write(registry.Ref(b.t, path), image, registry.Direct()...))
}

func TestStdlibInARegistry(t *testing.T) {
	t.Parallel()
	b, registry, cache := copyBundle(t), registrytest.New(t, registrytest.Options{}), "--cache-dir="+t.TempDir()
	b.pushStdlib(registry, "team/stdlib:v1")
	b.edit("servicebundle.yaml", "./stdlib", registry.Host+"/team/stdlib:v1")

	// The committed package was made from the folder.
	b.expect(0, "PASS 4 notices", "check", cache)
	asked := len(registry.Requests())
	b.expect(0, "wrote", "convert", cache)
	b.expect(0, "PASS 4 notices", "check", cache, "--offline")
	if again := registry.Requests()[asked:]; len(again) > 0 {
		t.Errorf("a cached stdlib was asked for again: %v", again)
	}

	b.edit("stdlib/steps/helm.yaml", "renderer.spec.chart", "renderer.spec.chrat")
	b.pushStdlib(registry, "team/stdlib:v1")
	b.expect(0, "PASS 4 notices", "check", cache)
	b.expect(1, "servicebundle.yaml:6:11: error: the stdlib cannot be used: steps/helm.yaml:6:13: the reference renderer.spec.chrat.gotemplate does not resolve", "check", cache, "--refresh")

	b.edit("servicebundle.yaml", "stdlib:v1", "stdlib:v2")
	b.expect(1, "not found in the registry [bundle/stdlib]", "check", cache)
}

func TestUnreachableStdlib(t *testing.T) {
	t.Parallel()
	b, registry := copyBundle(t), registrytest.New(t, registrytest.Options{})
	registry.Close()
	git := func(args ...string) {
		cmd := exec.CommandContext(t.Context(), "git", args...)
		cmd.Dir, cmd.Env = b.dir, isolation(t.TempDir())
		b.must(cmd.Run())
	}
	git("init", "-q")
	git("add", ".")
	git("commit", "-qm", "first")
	b.edit("servicebundle.yaml", "./stdlib", registry.Host+"/team/stdlib:v1")

	b.expect(0, "describes is checked in its place", "check")
	b.expect(2, "cannot fetch the stdlib", "convert", "--offline")
	b.expect(0, "PASS 4 notices", "check", "--stdlib-path", "stdlib")
	b.expect(0, "the parameters that the stdlib adds were not compared", "check", "--offline", "--base", "HEAD")
	b.expect(0, "the stdlib's parameters and steps", "init", t.TempDir(), "--from", ".", "--offline")

	// All that needs no stdlib is still checked.
	for _, fault := range []struct{ file, old, updated, rule string }{
		{"servicebundle.yaml", ".service.version", ".service.release", "[bundle/claim-path]"},
		{"servicebundle.yaml", ".parameters.instances", ".parameters.instance", "[bundle/claim-path]"},
		{"servicebundle.yaml", `default="17"`, `default="18"`, "[xrd/invalid]"},
		{"servicebundle.yaml", "maximum=1000", "maximum=2000", "[bundle/stale]"},
		{"servicebundle.yaml", "maximum=1000", "maximum=500", "[change/"},
		{"xpkg/composition.yaml", "function-auto-ready", "function-other", "[bundle/stale]"},
		{"examples/orders.yaml", "instances: 3", "instances: 0", "[bundle/example]"},
	} {
		undo := b.edit(fault.file, fault.old, fault.updated)
		b.expect(1, fault.rule, "check", "--offline", "--base", "HEAD")
		undo()
	}
}

func TestBundleAsUsersSaveIt(t *testing.T) {
	t.Parallel()
	b := copyBundle(t)
	for _, file := range []string{"servicebundle.yaml", "stdlib/stdlib.yaml", "stdlib/steps/helm.yaml", "xpkg/composition.yaml", "examples/orders.yaml"} {
		b.edit(file, "\n", "\r\n")
	}
	b.edit("servicebundle.yaml", "# PostgreSQL as", "\ufeff---\r\n# PostgreSQL as")
	b.expect(0, "PASS 4 notices", "check")
}

func TestPublishABundle(t *testing.T) {
	t.Parallel()
	b, registry := copyBundle(t), registrytest.New(t, registrytest.Options{})
	publish := func(code int, text, tag string, args ...string) outcome {
		t.Helper()
		return b.expect(code, text, append([]string{"publish", "--tag", tag, "--registry", registry.Host + "/team"}, args...)...)
	}
	repository := registry.Host + "/team/appslap.io/postgresql/configuration"

	// Placeholders are refused, be they in the committed package or for want of an implementation.
	b.expect(0, "placeholders", "convert", "--no-stdlib")
	publish(1, "it has placeholder steps", "v1.0.0")
	b.must(os.RemoveAll(filepath.Join(b.dir, "xpkg")))
	undo := b.edit("servicebundle.yaml", "  - kind: provisioning\n", "  - kind: provisioning\n  - kind: backup\n")
	publish(1, "these steps are placeholders, since no stdlib implements them: backup", "v1.0.0")
	undo()
	undo = b.edit("servicebundle.yaml", "./stdlib", registry.Host+"/team/stdlib:v1")
	publish(2, "cannot fetch the stdlib", "v1.0.0", "--dry-run", "--offline")
	undo()
	publish(2, "--embed is for a CUE module", "v1.0.0", "--embed")
	if slices.ContainsFunc(registry.Requests(), func(request string) bool { return strings.HasPrefix(request, "PUT") }) {
		t.Fatalf("a refused release wrote to the registry: %v", registry.Requests())
	}

	publish(0, "package: "+repository+":v1.0.0", "v1.0.0")
	publish(0, "reused Configuration", "v1.0.0")
	b.expect(0, "composition", "verify", repository+":v1.0.0")
	publish(0, "warning: meta.version is 0.1.0", "v1.0.0", "--package", registry.Host+"/team/elsewhere:v1.0.0", "--registry=")

	// The next version is reviewed against the published XRD.
	undo = b.edit("servicebundle.yaml", "maximum=1000", "maximum=500")
	publish(1, "servicebundle.yaml:14:5: error", "v1.1.0")
	publish(0, "pushed Configuration", "v2.0.0")
	undo()
	publish(0, "reviewing the change since v2.0.0", "v2.1.0")
	b.edit("servicebundle.yaml", "[xpg]", "[pg]")
	publish(1, "Crossplane cannot upgrade", "v3.0.0")
}
