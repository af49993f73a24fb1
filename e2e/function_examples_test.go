package e2e

import (
	"debug/elf"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/proto"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/cuemodule"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/fixture"
	"github.com/cuegate/cuegate/internal/testing/functiontest"
	"github.com/cuegate/cuegate/internal/testing/manualtest"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
	"github.com/cuegate/cuegate/lint"
)

// TestExamplesOverGRPC holds the function to the very renders that `cuegate test` judges.
func TestExamplesOverGRPC(t *testing.T) {
	s := newOpenSite(t)
	s.prefix = s.Host
	cmd := exec.Command(harness.Binary(t, "cuegate-function"), "--insecure")
	cmd.Env = []string{"CUE_REGISTRY=" + s.CUERegistry()}
	conn, err := grpc.NewClient(harness.StartFunction(t, cmd).Endpoint, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()

	modules := modulesUnder(t, filepath.Join(harness.Root(t), "examples"))
	manual := manualtest.Read(t, harness.Root(t))
	for _, page := range []string{"connections", "kinds"} {
		modules = append(modules, modulesUnder(t, manual.Module(t, page))...)
	}
	renders := 0
	// In this order, the cloud example's App is published after the APIs that it nests.
	for _, module := range slices.Backward(modules) {
		pushed := s.pushModule(t, module.Dir)
		for _, c := range module.Fixtures().Cases {
			if !c.Passed() {
				t.Fatalf("%s does not pass", c.Path)
			}
			for _, render := range c.Outcome.Renders {
				if render.Result == nil && render.Err == nil {
					continue // the API server refuses the composite, so no function is called
				}
				renders++
				step := function.Input{Module: pushed.Ref, ExpectedDigest: pushed.Digest}
				rsp, err := fnv1.NewFunctionRunnerServiceClient(conn).RunFunction(t.Context(), functiontest.Request(step, render.Input))
				if err = errors.Join(err, sameAsFixture(rsp, render)); err != nil {
					t.Errorf("%s, step %d: %v", c.Path, render.Step, err)
				}
			}
		}
	}
	t.Logf("%d renders", renders)
	if renders < 20 {
		t.Errorf("the examples gave only %d renders", renders)
	}
}

// modulesUnder returns the CUE modules below a folder.
func modulesUnder(t *testing.T, root string) []*simulate.Module {
	targets, err := discover.Under(root)
	if err != nil {
		t.Fatal(err)
	}
	run := simulate.NewRun(t.Context(), root, lint.Options{FixturesOnly: true, Offline: true}, nil)
	var modules []*simulate.Module
	for _, target := range targets {
		module := run.Module(target)
		if _, isCUE := module.Renderer.(*cuemodule.Module); isCUE {
			modules = append(modules, module)
		}
	}
	return modules
}

// pushModule pushes a module as it is. Only publish can make one of an API that shares its CUE module.
func (s *publishSite) pushModule(t *testing.T, dir string) registrytest.Module {
	if dir == discover.ModuleRoot(dir) {
		return s.PushModule(t, dir, "v0.1.0")
	}
	record := s.publish(t, dir, "v0.1.0", "--function-binary", releasetest.ELF(t, elf.EM_X86_64))
	return registrytest.Module{Ref: record.Module.Name, Digest: record.Module.Digest}
}

func sameAsFixture(rsp *fnv1.RunFunctionResponse, render fixture.Render) error {
	fatal := functiontest.Messages(rsp, fnv1.Severity_SEVERITY_FATAL)
	if render.Err != nil {
		if !strings.Contains(fatal, render.Err.Problems[0].Message) {
			return fmt.Errorf("the fatal result is %q, but the fixture fails with %w", fatal, render.Err)
		}
		return nil
	}
	type resource struct {
		Object engine.Object
		Ready  engine.Readiness
	}
	type result struct {
		Resources    map[string]resource
		Requirements map[string]engine.Requirement
		Status       any
		// Optional holds the conditions, the events and what was added to the context.
		Optional engine.Object
	}
	want := result{Resources: map[string]resource{}, Requirements: map[string]engine.Requirement{}, Status: render.Result.Status}
	got := result{Resources: map[string]resource{}, Requirements: map[string]engine.Requirement{}, Status: rsp.GetDesired().GetComposite().GetResource().AsMap()["status"]}
	for key, r := range render.Result.Resources {
		want.Resources[key] = resource{r.Object, r.Ready}
	}
	for name, q := range render.Result.Requirements {
		want.Requirements[name] = q
	}
	hints := map[fnv1.Ready]engine.Readiness{fnv1.Ready_READY_TRUE: engine.Ready, fnv1.Ready_READY_FALSE: engine.NotReady, fnv1.Ready_READY_UNSPECIFIED: engine.Unspecified}
	for key, r := range rsp.GetDesired().GetResources() {
		got.Resources[key] = resource{r.GetResource().AsMap(), hints[r.GetReady()]}
	}
	for name, s := range rsp.GetRequirements().GetResources() {
		if strings.HasPrefix(name, renderer.ServedPrefix) {
			continue
		}
		got.Requirements[name] = engine.Requirement{
			APIVersion: s.GetApiVersion(), Kind: s.GetKind(), Namespace: s.GetNamespace(), MatchName: s.GetMatchName(), MatchLabels: s.GetMatchLabels().GetLabels(),
		}
	}
	want.Optional = render.Result.OptionalOutputs()
	got.Optional = optionalOutputs(rsp, render.Result.Context)
	if a, b := functiontest.Struct(got), functiontest.Struct(want); fatal != "" || !proto.Equal(a, b) {
		return fmt.Errorf("fatal result %q; differences %v", fatal, fieldpath.Diff(b.AsMap(), a.AsMap()))
	}
	return nil
}

// optionalOutputs returns a response's conditions and events, and its context under the keys that are written.
func optionalOutputs(rsp *fnv1.RunFunctionResponse, written engine.Object) engine.Object {
	statuses := map[fnv1.Status]string{
		fnv1.Status_STATUS_CONDITION_TRUE: "True", fnv1.Status_STATUS_CONDITION_FALSE: "False", fnv1.Status_STATUS_CONDITION_UNKNOWN: "Unknown",
	}
	types := map[fnv1.Severity]string{fnv1.Severity_SEVERITY_NORMAL: "Normal", fnv1.Severity_SEVERITY_WARNING: "Warning"}
	result := renderer.Result{Context: engine.Object{}}
	for _, c := range rsp.GetConditions() {
		if c.GetType() != "FunctionSuccess" {
			result.Conditions = append(result.Conditions, engine.Condition{Type: c.GetType(), Status: statuses[c.GetStatus()], Reason: c.GetReason(), Message: c.GetMessage()})
		}
	}
	for _, r := range rsp.GetResults() {
		// The function's own results have no reason.
		if r.GetReason() != "" {
			result.Events = append(result.Events, engine.Event{Type: types[r.GetSeverity()], Reason: r.GetReason(), Message: r.GetMessage()})
		}
	}
	for key := range written {
		result.Context[key] = rsp.GetContext().AsMap()[key]
	}
	return result.OptionalOutputs()
}

func (x functionCluster) example(t *testing.T) {
	dir, namespace := filepath.Join(harness.Root(t), "examples", "webapp"), x.Namespace(t)
	cuegate := func(args ...string) []byte {
		t.Helper()
		cmd := exec.Command(harness.Cuegate(t), append(args, "--dir", dir)...)
		cmd.Env, cmd.Stderr = []string{"CUE_REGISTRY=none", "HOME=" + t.TempDir()}, os.Stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return out
	}
	saved := func(object *unstructured.Unstructured) string {
		t.Helper()
		data, err := json.Marshal(object)
		file := filepath.Join(t.TempDir(), "objects.yaml")
		if err = errors.Join(err, os.WriteFile(file, data, 0o644)); err != nil {
			t.Fatal(err)
		}
		return file
	}
	x.Apply(t, string(cuegate("generate")))
	x.compose(t, "platform.example.com/v1alpha1", "WebApp", x.registry.PushModule(t, dir, "v0.1.0"))
	settings := x.Apply(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: platform-settings, namespace: `+namespace+`}, data: {otlpEndpoint: "http://collector:4317"}}`)[0]

	for _, spec := range []string{`{image: "shop:1"}`, `{image: "shop:2", replicas: 3, config: {MODE: fast}}`} {
		composite := x.Apply(t, `{apiVersion: platform.example.com/v1alpha1, kind: WebApp, metadata: {name: shop, namespace: `+namespace+`}, spec: `+spec+`}`)[0]
		var rendered struct {
			Resources map[string]struct{ Object map[string]any }
		}
		if err := yaml.Unmarshal(cuegate("render", "--xr", saved(composite), "--required-resources", saved(settings)), &rendered); err != nil {
			t.Fatal(err)
		}
		harness.Eventually(t, "the objects of `cuegate render`", func() error {
			composed := x.Composed(t, composite)
			if len(composed) != len(rendered.Resources) {
				return fmt.Errorf("there are %d objects, not %d", len(composed), len(rendered.Resources))
			}
			for key, want := range rendered.Resources {
				if composed[key] == nil {
					return fmt.Errorf("%s is missing", key)
				}
				// The cluster adds defaults, metadata and a status, and drops an empty map.
				for _, d := range fieldpath.Diff(functiontest.Struct(want.Object).AsMap(), functiontest.Struct(composed[key].Object).AsMap()) {
					if fields, isMap := d.Old.(map[string]any); !d.Added && (!isMap || len(fields) > 0) {
						return fmt.Errorf("%s differs: %+v", key, d)
					}
				}
			}
			return nil
		})
		x.RollOut(t, composite)
		if phase := fieldpath.Text(x.AwaitReady(t, composite).Object, "status", "phase"); phase != "Available" {
			t.Errorf("the composite is ready in the phase %q", phase)
		}
	}
}
