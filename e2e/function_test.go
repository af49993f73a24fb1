package e2e

import (
	"errors"
	"fmt"
	"os/exec"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
)

// functionCluster is Crossplane with our function, named "cuegate", and the registry that it fetches from.
type functionCluster struct {
	*harness.Crossplane
	registry *registrytest.Registry
}

func TestFunctionUnderCrossplane(t *testing.T) {
	x := functionCluster{harness.StartCrossplane(t), registrytest.New(t, registrytest.Options{User: "cluster", Password: "secret", Tokens: true})}
	cmd := exec.Command(harness.Binary(t, "cuegate-function"))
	cmd.Env = []string{"CUE_REGISTRY=" + x.registry.CUERegistry(), "DOCKER_CONFIG=" + x.registry.DockerConfig(t)}
	x.AddFunction(t, "cuegate", x.StartFunction(t, cmd))

	t.Run("the example becomes ready, and follows an update", x.example)
	t.Run("a requirement is delivered", x.requirement)
	t.Run("a custom object waits for its CRD", x.customKind)
	t.Run("connection details reach a Secret, and no condition or event", x.connectionDetails)
	t.Run("the context passes from one step to the next", x.context)
	t.Run("an object waits until its kind is served", x.unservedKind)
	t.Run("a CRD cedes its versions", x.cededVersions)
	t.Run("a wrong digest is refused", x.wrongDigest)
}

// compose makes modules the steps of a kind's Composition.
func (x functionCluster) compose(t *testing.T, apiVersion, kind string, modules ...registrytest.Module) {
	t.Helper()
	composition := fmt.Sprintf(`
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: %s}
spec:
  compositeTypeRef: {apiVersion: %s, kind: %s}
  mode: Pipeline
  pipeline:`, "for-"+oci.Sum([]byte(apiVersion + kind)).Hex[:12], apiVersion, kind)
	for i, module := range modules {
		composition += fmt.Sprintf(`
    - step: render-%d
      functionRef: {name: cuegate}
      input: {apiVersion: cuefn.meigma.io/v1beta1, kind: Input, module: %q, expectedDigest: %q}`, i, module.Ref, module.Digest)
	}
	x.Apply(t, composition)
}

// probe publishes a transform and defines the kind XProbe, of group NAME.example.com.
func (x functionCluster) probe(t *testing.T, name, scope, transform string) registrytest.Module {
	t.Helper()
	x.Apply(t, fmt.Sprintf(`
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: xprobes.%[1]s.example.com}
spec:
  group: %[1]s.example.com
  scope: %[2]s
  names: {kind: XProbe, plural: xprobes}
  versions:
    - {name: v1, served: true, referenceable: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object}}}}}`, name, scope))
	return x.publish(t, name, transform)
}

func (x functionCluster) publish(t *testing.T, name, transform string) registrytest.Module {
	t.Helper()
	return x.registry.PushFiles(t, map[string]string{
		"cue.mod/module.cue": `module: "example.com/` + name + `@v0", language: version: "v0.16.0"`,
		"transform.cue":      "package probe\n" + transform,
	}, "v0.1.0")
}

func (x functionCluster) requirement(t *testing.T) {
	x.compose(t, "requirement.example.com/v1", "XProbe", x.probe(t, "requirement", "Namespaced", `
out: {
	input: {metadata: {...}, requiredResources: {...}}
	requirements: settings: {apiVersion: "v1", kind: "ConfigMap", matchName: "settings", namespace: input.metadata.namespace}
	resources: {
		for found in input.requiredResources.settings {
			copy: {ready: "Ready", object: {apiVersion: "v1", kind: "ConfigMap", data: found.data}}
		}
	}
}`))
	composite := x.Apply(t, fmt.Sprintf(`
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: %[1]s}, data: {colour: green}}
---
{apiVersion: requirement.example.com/v1, kind: XProbe, metadata: {name: demo, namespace: %[1]s}, spec: {}}`, x.Namespace(t)))[1]
	x.AwaitReady(t, composite)
	if copied := x.Composed(t, composite)["copy"]; copied == nil || fieldpath.Text(copied.Object, "data", "colour") != "green" {
		t.Errorf("the copy is %v", copied)
	}
}

func (x functionCluster) customKind(t *testing.T) {
	// The CRD itself waits for a ConfigMap, so that the test can look at the state before it.
	x.compose(t, "custom.example.com/v1", "XProbe", x.probe(t, "custom", "Cluster", `
#Kinds: widget: {group: "widgets.example.com", kind: "Widget", plural: "widgets", version: "v1", scope: "Cluster", installedBy: ["operator"]}
out: {
	input: {metadata: {...}, observedResources: {...}}
	let started = [if input.observedResources.operator.data.started != _|_ {true}, false][0]
	resources: {
		operator: object: {apiVersion: "v1", kind: "ConfigMap", metadata: {name: "operator", namespace: "default"}}
		if started {
			operator: ready: "Ready"
			crd: ready:      "Ready"
			crd: object: {
				apiVersion: "apiextensions.k8s.io/v1"
				kind:       "CustomResourceDefinition"
				metadata: name: "widgets.widgets.example.com"
				spec: {
					group: "widgets.example.com"
					scope: "Cluster"
					names: {kind: "Widget", plural: "widgets"}
					versions: [{name: "v1", served: true, storage: true, schema: openAPIV3Schema: type: "object"}]
				}
			}
		}
		widget: {ready: "Ready", object: {apiVersion: "widgets.example.com/v1", kind: "Widget", metadata: name: "first"}}
	}
}`))
	composite := x.Apply(t, `{apiVersion: custom.example.com/v1, kind: XProbe, metadata: {name: demo}, spec: {}}`)[0]
	x.Await(t, composite, func(current *unstructured.Unstructured) error {
		return errors.Join(harness.HasCondition(current, "Synced", "True", ""), harness.HasCondition(current, "Ready", "False", ""))
	})
	if composed := x.Composed(t, composite); len(composed) != 1 || composed["operator"] == nil {
		t.Fatalf("before the CRD, the composite has %v", composed)
	}

	x.Apply(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: operator, namespace: default}, data: {started: "yes"}}`)
	x.AwaitReady(t, composite)
	if composed := x.Composed(t, composite); composed["widget"] == nil {
		t.Errorf("the composite is ready with only %v", composed)
	}
}

func (x functionCluster) wrongDigest(t *testing.T) {
	module := x.probe(t, "digest", "Namespaced", `out: {input: _, resources: config: {ready: "Ready", object: {apiVersion: "v1", kind: "ConfigMap"}}}`)
	x.compose(t, "digest.example.com/v1", "XProbe", registrytest.Module{Ref: module.Ref, Digest: oci.Sum(nil).String()})
	composite := x.Apply(t, `{apiVersion: digest.example.com/v1, kind: XProbe, metadata: {name: demo, namespace: `+x.Namespace(t)+`}, spec: {}}`)[0]
	x.Await(t, composite, func(current *unstructured.Unstructured) error {
		return harness.HasCondition(current, "Synced", "False", "digest mismatch")
	})
	if composed := x.Composed(t, composite); len(composed) > 0 {
		t.Fatalf("composed %v", composed)
	}

	x.compose(t, "digest.example.com/v1", "XProbe", module)
	x.AwaitReady(t, composite)
}
