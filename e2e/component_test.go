package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/cuegate/cuegate/component"
	"github.com/cuegate/cuegate/component/contracttest"
	"github.com/cuegate/cuegate/e2e/harness"
	functionserver "github.com/cuegate/cuegate/function/server"
)

func TestComponentFunctionKeepsItsContract(t *testing.T) {
	c, err := component.Load(filepath.Join(harness.Root(t), "publish", "internal", "functionimage", "fluxlint-contract.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	cmd := functionserver.Command()
	cmd.Version = "any" // as in main, where it adds a flag
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if names = append(names, f.Name); f.Shorthand != "" {
			names = append(names, f.Shorthand)
		}
	})
	contracttest.Flags(t, c, "", names)
}

func exampleObject(kind string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "component.example.org/v1", "kind": kind, "metadata": map[string]any{"name": "a", "namespace": "default"},
	}}
}

// declaredCRDs stands for an author's way from the contract's entries to their CRDs.
func declaredCRDs(declared []component.CRD) (crds []*extv1.CustomResourceDefinition) {
	for _, crd := range declared {
		plural := strings.ToLower(crd.Kind) + "s"
		crds = append(crds, &extv1.CustomResourceDefinition{
			ObjectMeta: metav1.ObjectMeta{Name: plural + "." + crd.Group},
			Spec: extv1.CustomResourceDefinitionSpec{
				Group: crd.Group, Scope: extv1.NamespaceScoped, Names: extv1.CustomResourceDefinitionNames{Kind: crd.Kind, Plural: plural},
				Versions: []extv1.CustomResourceDefinitionVersion{{
					Name: crd.Version, Served: true, Storage: true,
					Schema: &extv1.CustomResourceValidation{OpenAPIV3Schema: &extv1.JSONSchemaProps{Type: "object"}},
				}},
			},
		})
	}
	return crds
}

// runManager is the manual's pattern, for a controller of Widgets that watches another kind too.
// It reports whether a Widget was reconciled.
func runManager(t *testing.T, cfg *rest.Config, watched string) (reconciled bool, err error) {
	t.Helper()
	mgr, err := ctrl.NewManager(cfg, ctrl.Options{
		Metrics:    server.Options{BindAddress: "0"},
		Controller: config.Controller{CacheSyncTimeout: 5 * time.Second, SkipNameValidation: new(true)},
	})
	if err != nil {
		t.Fatal(err)
	}
	var once sync.Once
	err = ctrl.NewControllerManagedBy(mgr).For(exampleObject("Widget")).Watches(exampleObject(watched), &handler.EnqueueRequestForObject{}).
		Complete(reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) {
			once.Do(func() { reconciled = true })
			return reconcile.Result{}, nil
		}))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Second)
	defer cancel()
	err = mgr.Start(ctx)
	return reconciled, err
}

func TestComponentManagerStartsWithinItsContract(t *testing.T) {
	harness.Asset(t, "kube-apiserver")
	ctrl.SetLogger(logr.Discard())
	c := component.Contract{Requires: component.Requires{CRDs: []component.CRD{
		{Group: "component.example.org", Kind: "Widget", Version: "v1"},
		{Group: "component.example.org", Kind: "Gadget", Version: "v1"},
	}}}
	env := &envtest.Environment{CRDs: declaredCRDs(c.Requires.CRDs), UseExistingCluster: new(false), ControlPlaneStartTimeout: 2 * time.Minute}
	// Without these two the server looks for a default route, and the tests have only loopback.
	env.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	cfg, err := env.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := env.Stop(); err != nil {
			t.Error(err)
		}
	})
	direct, err := client.New(cfg, client.Options{})
	if err == nil {
		err = direct.Create(t.Context(), exampleObject("Widget"))
	}
	if err != nil {
		t.Fatal(err)
	}

	t.Run("a declared kind", func(t *testing.T) {
		t.Parallel()
		if reconciled, err := runManager(t, cfg, "Gadget"); err != nil || !reconciled {
			t.Errorf("reconciled: %v, %v", reconciled, err)
		}
	})
	t.Run("another kind", func(t *testing.T) {
		t.Parallel()
		if reconciled, err := runManager(t, cfg, "Sprocket"); err == nil || !strings.Contains(err.Error(), "to sync") || reconciled {
			t.Errorf("reconciled: %v, %v", reconciled, err)
		}
	})
}

// externalNeeds is green offline, where #Requires and a saved CRD vouch for all that its contract needs.
var externalNeeds = map[string]string{
	"cue.mod/module.cue": "module: \"example.com/needs@v0\"\nlanguage: version: \"v0.16.0\"\n",
	"app.cue": `package needs

#API: {group: "component.example.org", version: "v1", kind: "Needy", plural: "needies"}
#Spec: replicas: *1 | int & >=1 & <=3
#Requires: {
	crds: [{group: "component.example.org", kind: "Pulley"}]
	secrets: [{name: "credentials"}, {name: "*-token"}]
}
out: input: {spec: #Spec, metadata: {name: string, namespace?: string}}
out: resources: pod: {ready: "Ready", object: {apiVersion: "v1", kind: "Pod", spec: containers: [{name: "manager", image: "operator:1"}]}}
`,
	"fluxlint-contract.yaml": `requires:
  crds:
    - {group: component.example.org, kind: Lever}
    - {group: component.example.org, kind: Pulley, version: v2}
  secrets:
    - {name: credentials, keys: [user, password]}
    - {name: api-token}
`,
	"crds/lever.yaml": `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: levers.component.example.org}
spec:
  group: component.example.org
  scope: Namespaced
  names: {kind: Lever, plural: levers}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`,
	"tests/basic.txtar": "-- xr.yaml --\nmetadata: {name: demo, namespace: NAMESPACE}\nspec: {}\n-- want.cue --\nresources: {}\n",
}

func TestComponentLiveConfirmsWhatIsExternal(t *testing.T) {
	cluster := harness.Shared(t)
	namespace, dir := cluster.Namespace(t), t.TempDir()
	for name, text := range externalNeeds {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(strings.ReplaceAll(text, "NAMESPACE", namespace)), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	finds := func(flag string, want ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), harness.Cuegate(t), "check", "--format=json", "--search=none", "--cache-dir", t.TempDir(), flag)
		cmd.Dir, cmd.Env = dir, []string{"KUBECONFIG=" + cluster.Kubeconfig, "CUE_REGISTRY=none"}
		out, err := cmd.Output()
		var report struct {
			Findings []struct{ Rule, Severity, Message string }
		}
		if json.Unmarshal(out, &report) != nil {
			t.Fatalf("%v: %s", err, out)
		}
		var got []string
		for _, f := range report.Findings {
			if f.Severity == "error" {
				got = append(got, f.Rule+": "+f.Message)
			}
		}
		lacks := func(text string) bool {
			return !slices.ContainsFunc(got, func(line string) bool { return strings.Contains(line, text) })
		}
		if len(got) != len(want) || slices.ContainsFunc(want, lacks) {
			t.Errorf("with %s the errors are:\n%s\nwant %q", flag, strings.Join(got, "\n"), want)
		}
	}
	install := func(kind, version string) {
		crd := declaredCRDs([]component.CRD{{Group: "component.example.org", Kind: kind, Version: "v1"}})[0]
		crd.APIVersion, crd.Kind = "apiextensions.k8s.io/v1", "CustomResourceDefinition"
		if version != "v1" {
			crd.Spec.Versions = append(crd.Spec.Versions, extv1.CustomResourceDefinitionVersion{Name: version, Served: true, Schema: crd.Spec.Versions[0].Schema})
		}
		text, err := json.Marshal(crd)
		if err != nil {
			t.Fatal(err)
		}
		cluster.Apply(t, string(text))
		cluster.AwaitKind(t, "component.example.org/"+version, kind)
	}
	secret := func(name, data string) {
		cluster.Apply(t, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s, namespace: %s}, stringData: {%s}}", name, namespace, data))
	}

	finds("--offline")
	finds("--live", "Lever.component.example.org, says fluxlint-contract.yaml, and the cluster does not serve it", `needs Secret "api-token"`,
		"live/requires: the cluster does not serve Pulley", `live/requires: the cluster has no Secret "credentials"`)
	install("Lever", "v1")
	install("Pulley", "v1")
	secret("credentials", "user: a")
	secret("api-token", "")
	finds("--live", "Pulley.component.example.org in v2", `needs password in Secret "credentials"`)
	install("Pulley", "v2")
	secret("credentials", "user: a, password: b")
	finds("--live")
}
