package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// openCRD defines a kind of example.org that takes any field.
func openCRD(kind, scope string) string {
	return fmt.Sprintf(`{
	"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "%[1]ss.example.org"},
	"spec": {"group": "example.org", "scope": %[3]q, "names": {"kind": %[2]q, "plural": "%[1]ss"}, "versions": [
		{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}}]}
}`, strings.ToLower(kind), kind, scope)
}

// poke makes Crossplane reconcile an XR now, with a label that the module can read.
func (x functionCluster) poke(t *testing.T, xr *unstructured.Unstructured, round int) {
	t.Helper()
	x.Apply(t, fmt.Sprintf(`{apiVersion: %s, kind: XProbe, metadata: {name: %s, namespace: %q, labels: {round: "%d"}}, spec: {}}`,
		xr.GetAPIVersion(), xr.GetName(), xr.GetNamespace(), round))
}

func (x functionCluster) connectionDetails(t *testing.T) {
	x.Apply(t, openCRD("Database", "Namespaced"))
	x.compose(t, "details.example.com/v1", "XProbe", x.probe(t, "details", "Namespaced", `
out: {
	input: {metadata: {...}, composite: {...}, connectionDetails: {...}}
	resources: db: {ready: "Ready", object: {apiVersion: "example.org/v1", kind: "Database", spec: writeConnectionSecretToRef: name: "db"}}
	conditions: Owned: {status: true, reason: "Known", message: "\(input.composite.uid) \(input.composite.labels["crossplane.io/composite"])"}
	if input.connectionDetails.db != _|_ {
		let Password = input.connectionDetails.db.password
		resources: login: {ready: "Ready", object: {apiVersion: "v1", kind: "Secret", stringData: password: Password}}
		conditions: Published: {status: true, reason: "Observed", message: "as \(Password)"}
		events: Careless: {type: "Warning", message: "it is \(Password)"}
	}
}`))
	namespace := x.Namespace(t)
	xr := x.Apply(t, fmt.Sprintf(`
{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: %[1]s}, stringData: {password: planted-marker}}
---
{apiVersion: details.example.com/v1, kind: XProbe, metadata: {name: demo, namespace: %[1]s}, spec: {}}`, namespace))[1]
	x.Await(t, xr, func(current *unstructured.Unstructured) error {
		return errors.Join(
			harness.HasCondition(current, "Owned", "True", string(xr.GetUID())+" demo"),
			harness.HasCondition(current, "Published", "True", "as (hidden)"))
	})
	login := x.Composed(t, xr)["login"]
	if login == nil || fieldpath.Text(login.Object, "data", "password") != "cGxhbnRlZC1tYXJrZXI=" {
		t.Errorf("the Secret is %v", login)
	}
	events, err := x.Resource("v1", "Event", namespace)
	if err != nil {
		t.Fatal(err)
	}
	harness.Eventually(t, "the module's event", func() error {
		found, err := events.List(t.Context(), metav1.ListOptions{FieldSelector: "reason=Careless,type=Warning"})
		if err == nil && (len(found.Items) == 0 || !strings.HasSuffix(fieldpath.Text(found.Items[0].Object, "message"), "it is (hidden)")) {
			return fmt.Errorf("the events are %v", found.Items)
		}
		return err
	})
}

func (x functionCluster) context(t *testing.T) {
	writer := x.publish(t, "writer", `out: {input: _, resources: {}, context: "example.com/zone": name: "b"}`)
	reader := x.probe(t, "context", "Namespaced", `
out: input: {context: {...}, ...}
out: resources: {}
out: conditions: Placed: {status: true, reason: "Known", message: "in zone \(out.input.context."example.com/zone".name)"}`)
	x.compose(t, "context.example.com/v1", "XProbe", writer, reader)
	xr := x.Apply(t, `{apiVersion: context.example.com/v1, kind: XProbe, metadata: {name: demo, namespace: `+x.Namespace(t)+`}, spec: {}}`)[0]
	x.Await(t, xr, func(current *unstructured.Unstructured) error {
		return harness.HasCondition(current, "Placed", "True", "in zone b")
	})
}

func (x functionCluster) unservedKind(t *testing.T) {
	x.compose(t, "unserved.example.com/v1", "XProbe", x.probe(t, "unserved", "Namespaced", `
#Kinds: gadget: {group: "example.org", kind: "Gadget", plural: "gadgets", version: "v1", waitUntilServed: true}
out: input: _
out: resources: config: {ready: "Ready", object: {apiVersion: "v1", kind: "ConfigMap"}}
out: resources: gadget: {ready: "Ready", object: {apiVersion: "example.org/v1", kind: "Gadget"}}`))
	xr := x.Apply(t, `{apiVersion: unserved.example.com/v1, kind: XProbe, metadata: {name: demo, namespace: `+x.Namespace(t)+`}, spec: {}}`)[0]
	x.Await(t, xr, func(current *unstructured.Unstructured) error {
		return errors.Join(harness.HasCondition(current, "Synced", "True", ""), harness.HasCondition(current, "Ready", "False", ""))
	})
	if composed := x.Composed(t, xr); len(composed) != 1 || composed["config"] == nil {
		t.Fatalf("before the CRD, the XR has %v", composed)
	}

	x.Apply(t, openCRD("Gadget", "Namespaced"))
	x.poke(t, xr, 1)
	x.AwaitReady(t, xr)
	if composed := x.Composed(t, xr); composed["gadget"] == nil {
		t.Errorf("the XR is ready with only %v", composed)
	}
}

func (x functionCluster) cededVersions(t *testing.T) {
	crd := openCRD("Sprocket", "Cluster")
	x.compose(t, "cede.example.com/v1", "XProbe", x.probe(t, "cede", "Cluster", `
#Kinds: sprocket: {group: "example.org", kind: "Sprocket", plural: "sprockets", version: "v1", scope: "Cluster", cede: ["spec.versions"]}
out: input: {composite: {...}, ...}
out: resources: crd: {ready: "Ready", object: `+crd+`}
out: resources: crd: object: metadata: labels: round: *out.input.composite.labels.round | "0"`))
	xr := x.Apply(t, `{apiVersion: cede.example.com/v1, kind: XProbe, metadata: {name: demo}, spec: {}}`)[0]
	x.AwaitReady(t, xr)

	// An operator adds a version.
	upgraded := strings.Replace(crd, `"versions": [`, `"versions": [{"name": "v2", "served": true, "storage": false, "schema": {"openAPIV3Schema": {"type": "object"}}},`, 1)
	live := x.Apply(t, upgraded)[0]
	x.poke(t, xr, 1)
	live = x.Await(t, live, func(current *unstructured.Unstructured) error {
		if current.GetLabels()["round"] != "1" {
			return errors.New("not applied again yet")
		}
		return nil
	})
	if versions := fieldpath.Root(live.Object).Items("spec", "versions"); len(versions) != 2 {
		t.Errorf("Crossplane took the versions back: %v", versions)
	}
}
