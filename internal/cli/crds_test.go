package cli

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
)

const widgetModule = `
-- cue.mod/module.cue --
module: "example.com/app@v0"
language: version: "v0.16.0"
-- app.cue --
package app

#API: {group: "example.com", version: "v1", kind: "App", plural: "apps"}
#Spec: {}

out: input: spec: #Spec
out: resources: widget: {ready: "Ready", object: {apiVersion: "example.org/v1", kind: "Widget", size: 7}}
-- tests/basic.txtar --
`

// pushWidgets publishes a package whose Widget has a largest size, and returns its reference.
func pushWidgets(t *testing.T, registry *registrytest.Registry, maximum string) string {
	t.Helper()
	crd := func(kind string) json.RawMessage {
		return json.RawMessage(`{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": {
			"group": "example.org", "scope": "Namespaced", "names": {"kind": "` + kind + `", "plural": "` + strings.ToLower(kind) + `s"},
			"versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema":
				{"type": "object", "properties": {"size": {"type": "integer", "maximum": ` + maximum + `}}}}}]}}`)
	}
	stream, err := xpkg.Marshal(crd("Gadget"), crd("Widget"))
	if err != nil {
		t.Fatal(err)
	}
	image, err := stream.Image(nil)
	if err != nil {
		t.Fatal(err)
	}
	ref := registry.Ref(t, "acme/provider:v1.0.0")
	if err := remote.Write(ref, image, registry.Direct()...); err != nil {
		t.Fatal(err)
	}
	return ref.Name()
}

// widgetProject returns a module's folder, and a function that runs cuegate there with one cache.
func widgetProject(t *testing.T, config string) (string, func(code int, says string, args ...string)) {
	t.Helper()
	dir, env := t.TempDir(), []string{"CUE_CACHE_DIR=" + t.TempDir(), "CUEGATE_SEARCH=none"}
	archive := txtar.Parse([]byte("-- .cuegate.yaml --\n" + config + widgetModule))
	archive.Files[len(archive.Files)-1].Data = []byte("-- xr.yaml --\nspec: {}\n-- want.cue --\nresources: widget: ready: \"Ready\"\n")
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	return dir, func(code int, says string, args ...string) {
		t.Helper()
		if got := cuegate(t, dir, env, args...); got.code != code || !strings.Contains(got.stdout+got.stderr, says) {
			t.Fatalf("cuegate %s: got %+v, want exit code %d and %q", args, got, code, says)
		}
	}
}

func TestCRDsFromAPackage(t *testing.T) {
	t.Parallel()
	registry := registrytest.New(t, registrytest.Options{})
	_, expect := widgetProject(t, "crds:\n  packages:\n    - "+pushWidgets(t, registry, "5"))
	expect(2, "offline", "check", "--offline")
	expect(1, "less than or equal to 5", "check")

	pushWidgets(t, registry, "6")
	asked := len(registry.Requests())
	expect(1, "less than or equal to 5", "check")
	expect(1, "crds/unpinned", "check", "--offline")
	if requests := registry.Requests()[asked:]; len(requests) > 0 {
		t.Errorf("a cached package was asked for again: %v", requests)
	}
	expect(1, "less than or equal to 6", "check", "--refresh")

	expect(1, "fixed .cuegate.yaml", "check", "--fix")
	pushWidgets(t, registry, "9")
	expect(1, "less than or equal to 6", "check", "--refresh")
	expect(1, "crds/unpinned", "check", "--refresh")
}

func TestCRDsPull(t *testing.T) {
	t.Parallel()
	registry := registrytest.New(t, registrytest.Options{})
	ref := pushWidgets(t, registry, "5")
	dir, expect := widgetProject(t, "")
	expect(0, "object/unchecked", "check")
	expect(2, "name a Crossplane package", "crds", "pull")
	expect(2, "needs a kubeconfig", "crds", "pull", "--cluster")
	expect(2, "a kind and its group", "crds", "pull", ref, "--kind", "Gadget")
	expect(1, "still no CRD for Absent.example.org", "crds", "pull", ref, "--kind", "Absent.example.org")
	if files, _ := os.ReadDir(filepath.Join(dir, "crds")); len(files) != 1 || files[0].Name() != "widgets.example.org.yaml" {
		t.Errorf("saved %v", files)
	}
	expect(0, "wrote "+filepath.Join("crds", "gadgets.example.org.yaml"), "crds", "pull", ref, "--kind", "Gadget.example.org")

	registry.SetFault(registrytest.Status(http.StatusForbidden))
	expect(1, "less than or equal to 5", "check", "--cache-dir", t.TempDir())
}

// A package that the repository installs needs no setting, and is only a notice when it is out of reach.
func TestCRDsFromAnInstalledProvider(t *testing.T) {
	t.Parallel()
	registry := registrytest.New(t, registrytest.Options{})
	repository, _, _ := strings.Cut(pushWidgets(t, registry, "5"), ":v1")
	for file, text := range map[string]string{
		"crossplane.yaml":         "{apiVersion: meta.pkg.crossplane.io/v1, kind: Configuration, spec: {dependsOn: [{provider: '" + repository + "', version: '>=v1'}]}}",
		"examples/providers.yaml": "{apiVersion: pkg.crossplane.io/v1, kind: Provider, spec: {package: '" + repository + ":v1.0.0'}}",
		"needs.cue":               "package app\n\n#Requires: providers: [{package: \"" + repository + "\", version: \"v1.0.0\"}]\n",
	} {
		dir, expect := widgetProject(t, "")
		if err := txtar.Write(&txtar.Archive{Files: []txtar.File{{Name: file, Data: []byte(text)}}}, dir); err != nil {
			t.Fatal(err)
		}
		expect(0, "this package could not be read", "check", "--offline")
		expect(1, "less than or equal to 5", "check")
		expect(1, "less than or equal to 5", "check", "--offline")
	}
}

func TestCRDsPullFromTheRootAndCUE(t *testing.T) {
	t.Parallel()
	registry := registrytest.New(t, registrytest.Options{})
	ref := pushWidgets(t, registry, "9")
	root, env := t.TempDir(), []string{"CUE_CACHE_DIR=" + t.TempDir()}
	plain := strings.TrimSuffix(widgetModule, "-- tests/basic.txtar --\n")
	gated := strings.NewReplacer("#Spec: {}", "#Spec: {gadget: *false | bool}", `"App", plural: "apps"`, `"Gated", plural: "gateds"`).Replace(plain) +
		`out: resources: {if out.input.spec.gadget {gadget: object: {apiVersion: "example.org/v1", kind: "Gadget"}}}`
	modules := map[string]string{"a": plain, "b": gated}
	for name, text := range modules {
		if err := txtar.Write(txtar.Parse([]byte(text)), filepath.Join(root, "apis", name)); err != nil {
			t.Fatal(err)
		}
	}
	if got := cuegate(t, root, env, "crds", "cue"); got.code != 1 || !strings.Contains(got.stderr, "no CRD for Widget.example.org") {
		t.Errorf("got %+v", got)
	}
	got := cuegate(t, root, env, "crds", "pull", ref)
	const want = "wrote apis/a/crds/widgets.example.org.yaml\nwrote apis/b/crds/gadgets.example.org.yaml\nwrote apis/b/crds/widgets.example.org.yaml\n"
	if got.code != 0 || got.stdout != want {
		t.Fatalf("got %+v", got)
	}

	got = cuegate(t, root, env, "crds", "cue", "--dir", "apis/a")
	if got.code != 0 || got.stdout != "wrote apis/a/cue.mod/gen/example.org/v1/widget_gen.cue: #Widget in \"example.org/v1\"\n" {
		t.Fatalf("got %+v", got)
	}
	const typed = "package app\n\nimport \"example.org/v1\"\n\nout: resources: other: object: v1.#Widget & {sise: 1}\n"
	if err := os.WriteFile(filepath.Join(root, "apis", "a", "typed.cue"), []byte(typed), 0o644); err != nil {
		t.Fatal(err)
	}
	if got := cuegate(t, root, env, "check", "apis/a"); got.code != 1 || !strings.Contains(got.stdout, "sise: field not allowed") {
		t.Errorf("got %+v", got)
	}
}

func TestLiveNeedsAKubeconfigAndSaysSoOnce(t *testing.T) {
	t.Parallel()
	dir, _ := widgetProject(t, "")
	if got := cuegate(t, dir, nil, "check", "--live"); got.code != 2 || strings.Count(got.stderr, "needs a kubeconfig") != 1 || !strings.Contains(got.stdout, "object/unchecked") {
		t.Errorf("got %+v", got)
	}
}
