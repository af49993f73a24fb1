package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
)

// The example bundle is published, installed, composed, and then upgraded to the XRD of its module.
// The real go-templating runs its stdlib. auto-ready cannot be built here, so its step hands on what it is given.
func TestBundleUnderCrossplane(t *testing.T) {
	x, registry, dir := harness.StartCrossplane(t), registrytest.New(t, registrytest.Options{}), t.TempDir()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	cuegate := func(args ...string) string {
		t.Helper()
		var stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), harness.Cuegate(t), args...)
		cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"HOME=" + t.TempDir(), "CUE_REGISTRY=none", "PATH=" + os.Getenv("PATH")}, &stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("cuegate %v: %v\n%s%s", args, err, out, &stderr)
		}
		return string(out)
	}
	check(os.CopyFS(filepath.Join(dir, "bundle"), os.DirFS(filepath.Join(harness.Root(t), "examples", "postgresql"))))
	for _, file := range []string{"servicebundle.yaml", "stdlib/stdlib.yaml"} {
		text, err := os.ReadFile(filepath.Join(dir, "bundle", file))
		check(err)
		check(os.WriteFile(filepath.Join(dir, "bundle", file), []byte(strings.ReplaceAll(string(text), "xpkg.crossplane.io", registry.Host)), 0o644))
	}
	for _, function := range []string{"function-go-templating", "function-auto-ready"} {
		meta, err := xpkg.Meta{Kind: xpkg.KindFunction, Name: function}.Document()
		check(err)
		stream, err := xpkg.Marshal(meta)
		check(err)
		image, err := stream.Image(nil)
		check(err)
		check(remote.Write(registry.Ref(t, "crossplane-contrib/"+function+":v0.13.3"), image, registry.Direct()...))
	}

	cuegate("convert", "bundle")
	cuegate("publish", "--tag", "v0.1.0", "--registry", registry.Host+"/platform", "bundle")
	x.Install(t, "postgresql", registry.Host+"/platform/appslap.io/postgresql/configuration:v0.1.0")

	const name = "xpostgresqls.appslap.io"
	established := func(object *unstructured.Unstructured) error {
		return harness.HasCondition(object, "Established", "True", "")
	}
	xrd, err := x.Get(t.Context(), "apiextensions.crossplane.io/v2", "CompositeResourceDefinition", "", name)
	check(err)
	x.Await(t, xrd, established)

	// What convert wrote is what is installed, and each step refers to a Function that dependsOn brought.
	converted, err := os.ReadFile(filepath.Join(dir, "bundle", "xpkg", "composition.yaml"))
	check(err)
	composition, err := x.Get(t.Context(), "apiextensions.crossplane.io/v1", "Composition", "", name)
	check(err)
	steps, _, _ := unstructured.NestedSlice(composition.Object, "spec", "pipeline")
	if want, _, _ := unstructured.NestedSlice(harness.Objects(t, string(converted))[0].Object, "spec", "pipeline"); len(steps) != 3 || !reflect.DeepEqual(steps, want) {
		t.Errorf("the installed pipeline is %v, and the converted one %v", steps, want)
	}
	for _, step := range steps {
		function, _, _ := unstructured.NestedString(step.(map[string]any), "functionRef", "name")
		_, err := x.Get(t.Context(), "pkg.crossplane.io/v1", "Function", "", function)
		check(err)
	}

	composite := func(name, spec string) string {
		return fmt.Sprintf(`{apiVersion: appslap.io/v1alpha1, kind: XPostgreSQL, metadata: {name: %s, namespace: default}, spec: %s}`, name, spec)
	}
	defaultsAndRefuses := func(name string) *unstructured.Unstructured {
		t.Helper()
		stored := x.Apply(t, composite(name, `{}`))[0]
		want := map[string]any{
			"plan": "small", "instances": int64(1), "maintenance": map[string]any{"schedule": "0 3 * * 0"},
			"service": map[string]any{"version": "17", "database": "app"},
		}
		if got, _, _ := unstructured.NestedMap(stored.Object, "spec", "parameters"); !reflect.DeepEqual(got, want) {
			t.Errorf("the parameters default to %v, want %v", got, want)
		}
		for _, parameters := range []string{`{plan: huge}`, `{instances: 0}`, `{size: {disk: much}}`, `{service: {version: "9"}}`, `{service: {database: renamed}}`} {
			if _, err := x.TryApply(t.Context(), harness.Objects(t, composite(name, `{parameters: `+parameters+`}`))[0], true); err == nil {
				t.Errorf("%s is admitted", parameters)
			}
		}
		return stored
	}
	stored := x.Await(t, defaultsAndRefuses("first"), func(object *unstructured.Unstructured) error {
		if revision, _, _ := unstructured.NestedString(object.Object, "spec", "crossplane", "compositionRevisionRef", "name"); !strings.HasPrefix(revision, name) {
			return fmt.Errorf("its Composition's revision is %q", revision)
		}
		return nil
	})
	revisionName, _, _ := unstructured.NestedString(stored.Object, "spec", "crossplane", "compositionRevisionRef", "name")
	revision, err := x.Get(t.Context(), "apiextensions.crossplane.io/v1", "CompositionRevision", "", revisionName)
	check(err)
	x.Await(t, revision, func(object *unstructured.Unstructured) error {
		return harness.HasCondition(object, "ValidPipeline", "True", "")
	})

	x.SetStatus(t, stored, map[string]any{"ready": true})

	check(os.WriteFile(filepath.Join(dir, "xr.yaml"), []byte(composite("first", `{}`)), 0o644))
	composesAsRendered(t, x, stored, cuegate("render", "--dir", "bundle", "--xr", "xr.yaml"))

	// Crossplane lets the module's XRD replace the bundle's.
	cuegate("init", "module", "--from", "bundle")
	cuegate("check", "module")
	x.Await(t, x.Apply(t, cuegate("generate", "--dir", "module"))[0], established)
	defaultsAndRefuses("second")
}

// handOn is a function that changes nothing.
type handOn struct {
	fnv1.UnimplementedFunctionRunnerServiceServer
}

func (handOn) RunFunction(_ context.Context, request *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	return &fnv1.RunFunctionResponse{Desired: request.GetDesired(), Context: request.GetContext()}, nil
}

// composesAsRendered starts the bundle's functions, and compares what Crossplane then applies with what cuegate rendered.
func composesAsRendered(t *testing.T, x *harness.Crossplane, xr *unstructured.Unstructured, rendered string) {
	for _, kind := range [][3]string{{"helm.m.crossplane.io", "v1beta1", "Release"}, {"monitoring.coreos.com", "v1", "PrometheusRule"}} {
		x.Apply(t, fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[4]ss.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: %[3]s, plural: %[4]ss}
  versions: [{name: %[2]s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]`,
			kind[0], kind[1], kind[2], strings.ToLower(kind[2])))
	}
	x.Route(t, "crossplane-contrib-function-go-templating", x.StartRealFunction(t, "function-go-templating"))
	x.Route(t, "crossplane-contrib-function-auto-ready", x.ServeFunction(t, handOn{}))
	composed := x.Composed(t, x.Await(t, xr, func(current *unstructured.Unstructured) error {
		return harness.HasCondition(current, "Synced", "True", "")
	}))

	var want struct {
		Resources map[string]struct{ Object json.RawMessage }
	}
	if err := yaml.Unmarshal([]byte(rendered), &want); err != nil || len(want.Resources) != 3 || len(composed) != 3 {
		t.Fatalf("Crossplane composed %v, and cuegate rendered (%v):\n%s", composed, err, rendered)
	}
	for key, resource := range want.Resources {
		for _, d := range fieldpath.Diff(harness.Objects(t, string(resource.Object))[0].Object, composed[key].Object) {
			if !d.Added || d.Path[0].Key == "spec" || d.Path[0].Key == "data" {
				t.Errorf("%s: %s is %v, but was rendered as %v", key, d.Path, d.New, d.Old)
			}
		}
	}
	if got := fieldpath.Text(composed["release"].Object, "spec", "forProvider", "values", "cluster", "storage", "size"); got != "10Gi" {
		t.Errorf("the small plan's disk is %q", got)
	}
}
