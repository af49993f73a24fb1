package harness

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/testing/functiontest"
)

// Crossplane is the real Crossplane, package manager included, on a cluster of its own.
// No pod runs: a test starts each function with StartFunction, and connects it with AddFunction or Route.
// There is no garbage collector either, so a deleted object only gets its deletionTimestamp.
type Crossplane struct {
	*Cluster
	certificates string
}

// StartCrossplane starts a cluster and Crossplane, which live as long as the test. The program is
// $CROSSPLANE, or else bin/crossplane.
func StartCrossplane(t testing.TB) *Crossplane {
	t.Helper()
	RequireLoopbackOnly(t) // Crossplane listens on every interface
	program := os.Getenv("CROSSPLANE")
	if program == "" {
		program = Binary(t, "crossplane")
	}
	x := &Crossplane{Cluster: Start(t), certificates: t.TempDir()}
	functiontest.Certificates(t, x.certificates)
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, append(args, "--enable-webhooks=false")...)
		// No proxy and no credentials of the user's reach it.
		cmd.Env = []string{"KUBECONFIG=" + x.Kubeconfig, "HOME=" + t.TempDir()}
		return cmd
	}

	x.Apply(t, `
{apiVersion: v1, kind: Namespace, metadata: {name: crossplane-system}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: crossplane, namespace: crossplane-system}}`)
	crds := crossplaneCRDs(t)
	// The first run can lose a race with the CRDs that it has just created.
	Eventually(t, "crossplane core init", func() error {
		output, err := command("core", "init", "--cr-ds-path="+crds,
			"--tlsca-secret-name=crossplane-root-ca", "--tls-client-secret-name=crossplane-tls-client").CombinedOutput()
		if err != nil {
			return fmt.Errorf("%w\n%s", err, output)
		}
		return nil
	})
	ports, err := freePorts(2)
	if err != nil {
		t.Fatal(err)
	}
	process := Background(t, command("core", "start", "--package-runtime=External",
		"--tls-client-certs-dir="+x.certificates, "--xpkg-cache-dir="+t.TempDir(),
		fmt.Sprint("--metrics-port=", ports[0]), fmt.Sprint("--health-probe-port=", ports[1])))
	if err := process.await(func() error { return dial(ports[1]) }); err != nil {
		t.Fatal(err)
	}
	return x
}

// crossplaneCRDs finds the CRDs in the source that Crossplane was built from.
func crossplaneCRDs(t testing.TB) string {
	t.Helper()
	cmd := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/crossplane/crossplane/v2")
	cmd.Dir = filepath.Join(Root(t), "e2e", "tools")
	output, err := cmd.Output()
	dir := strings.TrimSpace(string(output))
	if err != nil || dir == "" {
		t.Fatalf("Crossplane's source is not in the module cache; run `go mod download` in e2e/tools: %v", err)
	}
	return filepath.Join(dir, "cluster", "crds")
}

// Install creates or updates a Configuration, and waits until that package is installed and healthy.
// Its functions are then installed too, and wait for Route.
func (x *Crossplane) Install(t testing.TB, name, ref string) {
	t.Helper()
	configuration := x.Apply(t, fmt.Sprintf(
		`{apiVersion: pkg.crossplane.io/v1, kind: Configuration, metadata: {name: %q}, spec: {package: %q}}`, name, ref))[0]
	x.Await(t, configuration, func(current *unstructured.Unstructured) error {
		if installed := fieldpath.Text(current.Object, "status", "currentIdentifier"); installed != ref {
			return errors.Join(fmt.Errorf("%q is installed", installed), HasCondition(current, "Installed", "True", ""))
		}
		return errors.Join(HasCondition(current, "Installed", "True", ""), HasCondition(current, "Healthy", "True", ""))
	})
}

// AwaitReady waits until a composite's present generation is Synced and Ready, and returns it.
func (x *Crossplane) AwaitReady(t testing.TB, composite *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	return x.Await(t, composite, func(current *unstructured.Unstructured) error {
		return errors.Join(HasCondition(current, "Synced", "True", ""), HasCondition(current, "Ready", "True", ""))
	})
}

// Await reads an object until check accepts it, and returns it.
func (x *Crossplane) Await(t testing.TB, object *unstructured.Unstructured, check func(*unstructured.Unstructured) error) *unstructured.Unstructured {
	t.Helper()
	var current *unstructured.Unstructured
	Eventually(t, object.GetKind()+" "+object.GetName(), func() (err error) {
		if current, err = x.Get(t.Context(), object.GetAPIVersion(), object.GetKind(), object.GetNamespace(), object.GetName()); err != nil {
			return err
		}
		return check(current)
	})
	return current
}

// HasCondition says why an object lacks a condition with this status and with text in its message.
// A condition that describes an earlier generation does not count.
func HasCondition(object *unstructured.Unstructured, conditionType, status, text string) error {
	conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
	for _, item := range conditions {
		condition, _ := item.(map[string]any)
		generation, _ := condition["observedGeneration"].(int64)
		if condition["type"] == conditionType && condition["status"] == status &&
			strings.Contains(fieldpath.Text(condition, "message"), text) && cmp.Or(generation, object.GetGeneration()) == object.GetGeneration() {
			return nil
		}
	}
	return fmt.Errorf("no condition %s=%s %s in generation %d: %v", conditionType, status, text, object.GetGeneration(), conditions)
}

// Composed returns the objects that a composite refers to and that exist, by their key in out.resources.
func (x *Crossplane) Composed(t testing.TB, composite *unstructured.Unstructured) map[string]*unstructured.Unstructured {
	t.Helper()
	composite = x.Await(t, composite, func(*unstructured.Unstructured) error { return nil })
	refs, _, _ := unstructured.NestedSlice(composite.Object, "spec", "crossplane", "resourceRefs")
	objects := map[string]*unstructured.Unstructured{}
	for _, ref := range refs {
		field := func(key string) string { return fieldpath.Text(ref, key) }
		object, err := x.Get(t.Context(), field("apiVersion"), field("kind"), cmp.Or(field("namespace"), composite.GetNamespace()), field("name"))
		if err == nil {
			objects[object.GetAnnotations()["crossplane.io/composition-resource-name"]] = object
		}
	}
	return objects
}

// RollOut does for a composite's Deployments what the cluster's controllers would: it reports all their replicas available.
func (x *Crossplane) RollOut(t testing.TB, composite *unstructured.Unstructured) {
	t.Helper()
	for _, object := range x.Composed(t, composite) {
		if object.GetKind() != "Deployment" {
			continue
		}
		replicas, _, _ := unstructured.NestedInt64(object.Object, "spec", "replicas")
		x.SetStatus(t, object, map[string]any{
			"observedGeneration": object.GetGeneration(),
			"replicas":           replicas, "updatedReplicas": replicas, "readyReplicas": replicas, "availableReplicas": replicas,
			"conditions": []any{
				map[string]any{"type": "Available", "status": "True", "reason": "MinimumReplicasAvailable"},
				map[string]any{"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"},
			},
		})
	}
}

// SetStatus applies fields of an object's status, in the place of its controller.
func (x *Crossplane) SetStatus(t testing.TB, object *unstructured.Unstructured, status map[string]any) {
	t.Helper()
	resource, err := x.Resource(object.GetAPIVersion(), object.GetKind(), object.GetNamespace())
	if err != nil {
		t.Fatal(err)
	}
	patch := &unstructured.Unstructured{Object: map[string]any{"apiVersion": object.GetAPIVersion(), "kind": object.GetKind(), "status": status}}
	patch.SetName(object.GetName())
	if _, err := resource.ApplyStatus(t.Context(), object.GetName(), patch, metav1.ApplyOptions{FieldManager: "e2e-status", Force: true}); err != nil {
		t.Fatalf("status of %s %s: %v", object.GetKind(), object.GetName(), err)
	}
}
