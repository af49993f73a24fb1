package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/fixtures"
	"github.com/cuegate/cuegate/internal/cue/library"
	"github.com/cuegate/cuegate/internal/data/source"
)

// kindWithoutCRD is the one kind that the traits emit and no module in crds.txt defines.
const kindWithoutCRD = "ReplicationSource"

// TestTraits applies what each fixture of the traits, and of their example, renders.
func TestTraits(t *testing.T) {
	t.Setenv("CUE_REGISTRY", "none")
	root, cluster := harness.Root(t), harness.Start(t) // its own, as it installs others' CRDs
	for _, crd := range publishedCRDs(t, filepath.Join(root, "e2e", "crds.txt")) {
		cluster.Apply(t, crd)
	}
	for _, namespace := range []string{"team", "shops"} {
		cluster.Apply(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}}")
	}

	module := t.TempDir()
	if err := os.CopyFS(module, os.DirFS(filepath.Join(root, "internal/cue/library/testdata/traits"))); err != nil {
		t.Fatal(err)
	}
	if _, err := library.Install(module, false); err != nil {
		t.Fatal(err)
	}
	objects := fixtureObjects(t, module)
	maps.Copy(objects, fixtureObjects(t, filepath.Join(root, "examples/service")))

	accepted, unjudged := map[string]int{}, 0
	for _, name := range slices.Sorted(maps.Keys(objects)) {
		object := objects[name]
		if object.GetKind() == kindWithoutCRD {
			unjudged++
			continue
		}
		// A dry run, because many fixtures give one name to different objects.
		if _, err := cluster.TryApply(t.Context(), object, true); err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		// The server must be able to say no: an open schema would accept anything.
		if accepted[object.GetKind()]++; accepted[object.GetKind()] == 1 {
			object.Object["misspelt"] = true
			if _, err := cluster.TryApply(t.Context(), object, true); err == nil {
				t.Errorf("%s: the server accepts an unknown field", name)
			}
		}
	}
	want := []string{
		"Certificate", "CiliumNetworkPolicy", "ClusterRole", "ClusterRoleBinding", "ConfigMap", "DaemonSet", "Deployment",
		"ExternalSecret", "HTTPRoute", "HorizontalPodAutoscaler", "Ingress", "NetworkPolicy", "PersistentVolumeClaim",
		"PodDisruptionBudget", "Role", "RoleBinding", "Secret", "Service", "ServiceAccount", "StatefulSet",
	}
	if got := slices.Sorted(maps.Keys(accepted)); !slices.Equal(got, want) {
		t.Errorf("applied the kinds %v, want %v", got, want)
	}
	t.Logf("accepted %d objects: %v; NOT judged, for want of a CRD: %d of kind %s", len(objects)-unjudged, accepted, unjudged, kindWithoutCRD)
}

// TestTraitsExampleHasNoFinding checks the example with the real CRDs of its kinds, which it does not ship.
func TestTraitsExampleHasNoFinding(t *testing.T) {
	root, module := harness.Root(t), t.TempDir()
	if err := os.CopyFS(module, os.DirFS(filepath.Join(root, "examples/service"))); err != nil {
		t.Fatal(err)
	}
	for i, crd := range publishedCRDs(t, filepath.Join(root, "e2e", "crds.txt")) {
		if err := source.WriteFile(filepath.Join(module, "crds", strconv.Itoa(i)+".yaml"), []byte(crd)); err != nil {
			t.Fatal(err)
		}
	}
	for _, args := range [][]string{{harness.Cuegate(t), "check", "--fail-on", "notice"}, {"cue", "vet", "-c=false"}} {
		cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
		cmd.Dir, cmd.Env = module, append(os.Environ(), "CUE_REGISTRY=none", "CUE_CACHE_DIR="+t.TempDir())
		out, err := cmd.CombinedOutput()
		if t.Logf("%s", out); err != nil || strings.Contains(string(out), " 0 generated") {
			t.Errorf("%v: %v", args, err)
		}
	}
}

// fixtureObjects renders a module's fixtures, and names each object by its fixture and key.
func fixtureObjects(t *testing.T, dir string) map[string]*unstructured.Unstructured {
	m, err := engine.Load(dir, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	paths, _, err := fixtures.Discover(dir)
	if err != nil {
		t.Fatal(err)
	}
	objects := map[string]*unstructured.Unstructured{}
	for _, path := range paths {
		c, err := fixtures.Read(path)
		if err != nil {
			t.Fatal(err)
		}
		if c.ExpectsError() {
			continue
		}
		outcome := c.Run(m, nil)
		if !outcome.Passed() {
			t.Fatalf("the fixture %s fails", path)
		}
		for key, resource := range outcome.Renders[0].Result.Resources {
			objects[c.Name+"/"+key] = &unstructured.Unstructured{Object: resource.Object}
		}
	}
	return objects
}

// publishedCRDs reads the files that a list names from Go's module cache, which it fills if it can.
func publishedCRDs(t *testing.T, list string) []string {
	lines, err := os.ReadFile(list)
	if err != nil {
		t.Fatal(err)
	}
	var crds []string
	for line := range strings.Lines(string(lines)) {
		module, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		if module == "#" {
			continue
		}
		download := exec.CommandContext(t.Context(), "go", "mod", "download", "-json", module)
		download.Dir = t.TempDir() // outside any go.mod
		out, err := download.Output()
		var found struct{ Dir string }
		if err != nil || json.Unmarshal(out, &found) != nil {
			t.Fatalf("%s is not in the module cache; `make e2e` fetches it: %v\n%s", module, err, out)
		}
		crd, err := os.ReadFile(filepath.Join(found.Dir, file))
		if err != nil {
			t.Fatal(err)
		}
		crds = append(crds, string(crd))
	}
	return crds
}
