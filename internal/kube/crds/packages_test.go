package crds

import (
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/remote"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/testtree"
)

func TestProcessesShareACachedPackage(t *testing.T) {
	if host, cache, ok := registrytest.Racer(); ok {
		library := NewLibrary(oci.New(oci.Options{CacheDir: cache}))
		if search, err := library.SearchPackages(t.Context(), []PackageRef{{Package: host + "/provider:v1"}}, widget); search.Found == nil {
			t.Errorf("got %v, %v", search, err)
		}
		return
	}
	var stream xpkg.Stream
	for i := range 200 {
		stream = fmt.Appendf(stream, "%s\n---\n", definition(fmt.Sprint("Kind", i), 1))
	}
	image, err := append(stream, definition(widget.Kind, 1)...).Image(nil)
	registry := registrytest.New(t, registrytest.Options{})
	if err == nil {
		err = remote.Write(registry.Ref(t, "provider:v1"), image, registry.Direct()...)
	}
	if err != nil {
		t.Fatal(err)
	}
	registry.Race(t, t.TempDir())
}

func managed(kind string) string {
	return strings.Replace(definition(kind, 1), "    plural:", "    categories: [crossplane, managed]\n    plural:", 1)
}

func meta(kind, dependsOn string) string {
	return "apiVersion: meta.pkg.crossplane.io/v1\nkind: " + kind + "\nmetadata: {name: acme}\nspec: {dependsOn: [" + dependsOn + "]}\n"
}

func push(t *testing.T, registry *registrytest.Registry, path string, documents ...string) {
	t.Helper()
	image, err := xpkg.Stream(strings.Join(documents, "---\n")).Image(nil)
	if err == nil {
		err = remote.Write(registry.Ref(t, path), image, registry.Direct()...)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestSearchFollowsRangesAndDependencies(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	on := func(repository string) string {
		return `{provider: "` + registry.Host + "/" + repository + `", version: ">=v1.0.0, <v2.0.0"}`
	}
	push(t, registry, "platform:v1.0.0", meta("Configuration", on("absent")+","+on("family")), managed("Platform"))
	push(t, registry, "family:v1.2.0", meta("Provider", on("platform")), managed("Gadget"))
	push(t, registry, "family:v1.10.0", meta("Provider", on("platform")), managed("Widget"))
	push(t, registry, "family:v2.0.0", meta("Provider", ""), managed("Sprocket"))
	refs := []PackageRef{{Package: registry.Host + "/platform:v1.0.0", Place: source.Line("crossplane.yaml", 7)}}

	cache := t.TempDir()
	for _, offline := range []bool{false, true} {
		library := NewLibrary(oci.New(oci.Options{CacheDir: cache, Offline: offline}))
		search, err := library.SearchPackages(t.Context(), refs, widget)
		if err != nil || search.Found == nil || search.Found.Place != refs[0].Place {
			t.Fatalf("offline %v: got %+v, %v", offline, search, err)
		}
		search, err = library.SearchPackages(t.Context(), refs, schema.GroupKind{Group: widget.Group, Kind: "Wigdet"})
		if err != nil || search.Found != nil || search.Lacking == nil || search.Lacking.Meant != "Widget" || len(search.Unfetched) != 1 {
			t.Errorf("offline %v: got %+v, %v", offline, search, err)
		}
		search, _ = library.SearchPackages(t.Context(), refs, schema.GroupKind{Group: "other.org", Kind: "Widget"})
		if search.Lacking != nil {
			t.Errorf("a group that no provider has lacks a kind: %+v", search.Lacking)
		}
	}
}

func TestARegistryThatIsDownIsAskedOnce(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	registry.SetFault(registrytest.Status(http.StatusServiceUnavailable))
	library := NewLibrary(oci.New(oci.Options{CacheDir: t.TempDir(), Attempts: 1}))
	refs := []PackageRef{{Package: registry.Host + "/a:v1"}, {Package: registry.Host + "/b:v1"}, {Package: registry.Host + "/c", Version: ">=v1"}}
	if _, err := library.SearchPackages(t.Context(), refs[:1], widget); err != nil {
		t.Fatal(err)
	}
	asked := len(registry.Requests())
	search, err := library.SearchPackages(t.Context(), refs, widget)
	if err != nil || len(search.Unfetched) != 3 || len(registry.Requests()) != asked {
		t.Errorf("got %+v, %v, after %v", search, err, registry.Requests())
	}
	if _, err := library.SearchPackages(t.Context(), []PackageRef{{Package: registry.Host + "/d:v1", Required: true}}, widget); !errors.Is(err, oci.ErrUnreachable) {
		t.Errorf("a required package gives %v", err)
	}
}

func TestOnlyAWholeProviderLacksAKind(t *testing.T) {
	slip := schema.GroupKind{Group: widget.Group, Kind: "Widgets"}
	for name, c := range map[string]struct {
		files map[string]string
		whole bool
	}{
		"one stream":            {map[string]string{"package.yaml": meta("Provider", "") + "---\n" + managed("Widget")}, true},
		"a package's folder":    {map[string]string{"crossplane.yaml": meta("Provider", ""), "crds/a.yaml": managed("Widget")}, true},
		"no meta document":      {map[string]string{"a.yaml": managed("Widget")}, false},
		"a configuration":       {map[string]string{"crossplane.yaml": meta("Configuration", ""), "a.yaml": managed("Widget")}, false},
		"an operator's CRD":     {map[string]string{"crossplane.yaml": meta("Provider", ""), "a.yaml": definition("Widget", 0)}, false},
		"another folder's meta": {map[string]string{"b/crossplane.yaml": meta("Provider", ""), "a.yaml": managed("Widget")}, false},
		"beside a stream": {map[string]string{
			"package.yaml": meta("Provider", "") + "---\n" + strings.ReplaceAll(managed("Gadget"), widget.Group, "other.org"), "a.yaml": managed("Widget"),
		}, false},
	} {
		lack := library(t.TempDir()).Lacking(testtree.New(t, c.files), slip)
		if (lack != nil) != c.whole || c.whole && *lack != (Lack{Provider: "acme", Meant: "Widget"}) {
			t.Errorf("%s: got %+v", name, lack)
		}
	}
}

func TestCrossplanesOwnKindsAreServed(t *testing.T) {
	count := 0
	for line := range strings.Lines(crossplaneCRDs) {
		read, err := FromJSON([]byte(line))
		if err != nil || len(read) != 1 {
			t.Fatalf("%.80s: %v", line, err)
		}
		kind := schema.GroupKind{Group: read[0].CRD.Spec.Group, Kind: read[0].CRD.Spec.Names.Kind}
		if found := OfCrossplane(kind); found == nil || found.CRD.Name != read[0].CRD.Name {
			t.Errorf("%s is not found", kind)
		}
		count++
	}
	if count < 20 || OfCrossplane(schema.GroupKind{Group: "helm.crossplane.io", Kind: "Provider"}) != nil {
		t.Errorf("%d kinds are known, or a provider's is among them", count)
	}
}

func TestInstalledPackagesAreFoundNearestFirst(t *testing.T) {
	provider := func(reference string) string {
		return "apiVersion: pkg.crossplane.io/v1\nkind: Provider\nspec:\n  package: " + reference + "\n"
	}
	root := testtree.New(t, map[string]string{
		"apis/db/crossplane.yaml": meta("Configuration", `{provider: r.io/old, version: ">=v1"}, {function: r.io/f, version: v1},
  {apiVersion: pkg.crossplane.io/v1, kind: Configuration, package: r.io/new, version: v2.0.0}, {kind: Function, package: r.io/g}`),
		"apis/other/crossplane.yaml":          meta("Configuration", "{provider: r.io/others}"),
		"examples/providers.yml":              "{{ broken\n---\n" + provider("r.io/a:v1") + "---\n" + provider("r.io/b:${VERSION}"),
		"infra/crossplane/providers/rds.yaml": provider("r.io/rds:v2"),
	})
	var got []string
	for _, ref := range library(t.TempDir()).Installed(filepath.Join(root, "apis", "db"), root) {
		got = append(got, fmt.Sprint(ref, " ", filepath.Base(ref.Place.File), ":", ref.Place.Line))
	}
	want := []string{"r.io/old >=v1 crossplane.yaml:4", "r.io/new v2.0.0 crossplane.yaml:5", "r.io/a:v1 providers.yml:6", "r.io/rds:v2 rds.yaml:4"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
