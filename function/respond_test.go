package function_test

import (
	"path/filepath"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/testing/protocmp"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/testing/functiontest"
)

// respond renders a module with the given text for a request in YAML.
func respond(t *testing.T, transform, request string) *fnv1.RunFunctionResponse {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"cue.mod/module.cue": `module: "example.com/app@v0", language: version: "v0.16.0"`,
		"app.cue":            "package app\n" + transform,
	} {
		if err := source.WriteFile(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	module, err := engine.Load(dir, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	req := &fnv1.RunFunctionRequest{}
	if err := protojson.Unmarshal(toJSON(t, request), req); err != nil {
		t.Fatal(err)
	}
	rsp, err := function.Respond(module, req)
	if err != nil {
		t.Fatal(err)
	}
	return rsp
}

func toJSON(t *testing.T, text string) []byte {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestRespond(t *testing.T) {
	got := respond(t, `
out: {
	input: {spec: close({size: int}), metadata: {...}, environment: {...}, observedResources: {...}, requiredResources: {...}}
	requirements: {
		named: {apiVersion: "v1", kind: "ConfigMap", matchName: "settings", namespace: input.metadata.namespace}
		labelled: {apiVersion: "v1", kind: "Node", matchLabels: zone: "a"}
	}
	resources: {
		replaced: {ready: "Ready", object: {size: input.spec.size, tier: input.environment.tier}}
		waiting: {ready: "NotReady", object: seen: input.observedResources.waiting.status.count + 1}
		plain: object: {found: [for o in input.requiredResources.named {o.data}], nodes: len(input.requiredResources.labelled)}
	}
	status: url: input.metadata.name
}`, `
meta: {tag: abc}
input: {module: example.com/app@v0.1.0}
context: {apiextensions.crossplane.io/environment: {tier: prod}, other: kept}
observed:
  composite:
    resource: {apiVersion: example.com/v1, kind: XApp, metadata: {name: demo, namespace: team}, spec: {size: 3, crossplane: {}}}
  resources:
    waiting: {resource: {status: {count: 1}}}
requiredResources:
  named: {items: [{resource: {data: here}}]}
desired:
  composite: {resource: {status: {earlier: kept, url: old}}, connectionDetails: {key: dmFsdWU=}}
  resources:
    earlier: {resource: {kind: Service}, ready: READY_TRUE}
    replaced: {resource: {kind: Old}}
`)
	want := &fnv1.RunFunctionResponse{}
	if err := protojson.Unmarshal(toJSON(t, `
meta: {tag: abc, ttl: 60s}
context: {apiextensions.crossplane.io/environment: {tier: prod}, other: kept}
desired:
  composite:
    resource: {apiVersion: example.com/v1, kind: XApp, status: {earlier: kept, url: demo}}
    connectionDetails: {key: dmFsdWU=}
  resources:
    earlier: {resource: {kind: Service}, ready: READY_TRUE}
    replaced: {resource: {size: 3, tier: prod}, ready: READY_TRUE}
    waiting: {resource: {seen: 2}, ready: READY_FALSE}
    plain: {resource: {found: [here], nodes: 0}}
requirements:
  resources:
    named: {apiVersion: v1, kind: ConfigMap, matchName: settings, namespace: team}
    labelled: {apiVersion: v1, kind: Node, matchLabels: {labels: {zone: a}}}
results:
  - {severity: SEVERITY_NORMAL, message: rendered 3 resource(s) from module "example.com/app@v0.1.0", target: TARGET_COMPOSITE}
conditions:
  - {type: FunctionSuccess, status: STATUS_CONDITION_TRUE, reason: Success, target: TARGET_COMPOSITE}
`), want); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Error(diff)
	}
}

func TestNothingIsAddedThatTheModuleLacks(t *testing.T) {
	rsp := respond(t, `out: {input: _, resources: {}}`, `{}`)
	if rsp.Requirements != nil || rsp.Desired.Composite != nil {
		t.Errorf("got %v", rsp)
	}
}

func TestOnlyACrossplaneThatListsCapabilitiesCanLackOne(t *testing.T) {
	const transform = `out: {input: _, resources: {}, requirements: a: {apiVersion: "v1", kind: "Node", matchName: "a"}}`
	for capabilities, want := range map[string]bool{"": false, "CAPABILITY_CAPABILITIES": true, "CAPABILITY_CAPABILITIES, CAPABILITY_REQUIRED_RESOURCES": false} {
		rsp := respond(t, transform, "meta: {capabilities: ["+capabilities+"]}")
		if warned := functiontest.Messages(rsp, fnv1.Severity_SEVERITY_WARNING) != ""; warned != want {
			t.Errorf("[%s]: warned %v", capabilities, warned)
		}
	}
}

func TestAHeldObjectKeepsTheCompositeUnready(t *testing.T) {
	const transform = `
#Kinds: widget: {group: "example.com", kind: "Widget", plural: "widgets", version: "v1", installedBy: ["operator"]}
out: {
	input: _
	resources: operator: {ready: "Ready", object: {apiVersion: "v1", kind: "ConfigMap"}}
	resources: widget: {ready: "Ready", object: {apiVersion: "example.com/v1", kind: "Widget"}}
}`
	held := respond(t, transform, `{}`).Desired
	if held.Resources["widget"] != nil || held.GetComposite().GetReady() != fnv1.Ready_READY_FALSE {
		t.Errorf("before the operator exists: %v", held)
	}
	released := respond(t, transform, `observed: {resources: {operator: {resource: {kind: ConfigMap}}}}`).Desired
	if released.Resources["widget"] == nil || released.GetComposite().GetReady() != fnv1.Ready_READY_UNSPECIFIED {
		t.Errorf("once it exists: %v", released)
	}
}

func TestTheOptionalPartsOfTheContract(t *testing.T) {
	got := respond(t, `
out: {
	input: {metadata: _, environment: _, composite: _, connectionDetails: _, context: _}
	resources: login: object: {kind: "Secret", stringData: input.connectionDetails.db}
	conditions: Owned: {status: true, reason: "Labelled", message: "\(input.composite.uid) of \(input.composite.labels.team)"}
	events: Rotated: {type: "Warning", message: "now \(input.connectionDetails.db.password)"}
	context: shared: keys: [for key, _ in input.context {key}]
}`, `
context: {apiextensions.crossplane.io/environment: {tier: prod}, shared: {earlier: kept}}
observed:
  composite: {resource: {metadata: {name: demo, uid: u1, labels: {team: shop}}}}
  resources:
    db: {resource: {}, connectionDetails: {password: aHVudGVyMg==}}
`)
	want := &fnv1.RunFunctionResponse{}
	if err := protojson.Unmarshal(toJSON(t, `
meta: {ttl: 60s}
context: {apiextensions.crossplane.io/environment: {tier: prod}, shared: {earlier: kept, keys: [shared]}}
desired: {resources: {login: {resource: {kind: Secret, stringData: {password: hunter2}}}}}
results:
  - {severity: SEVERITY_NORMAL, message: rendered 1 resource(s) from module "", target: TARGET_COMPOSITE}
  - {severity: SEVERITY_WARNING, reason: Rotated, message: now (hidden), target: TARGET_COMPOSITE}
conditions:
  - {type: FunctionSuccess, status: STATUS_CONDITION_TRUE, reason: Success, target: TARGET_COMPOSITE}
  - {type: Owned, status: STATUS_CONDITION_TRUE, reason: Labelled, message: u1 of shop, target: TARGET_COMPOSITE}
`), want); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Error(diff)
	}
}

func TestAnObjectWaitsUntilItsKindIsServed(t *testing.T) {
	const transform = `
#Kinds: widget: {group: "example.com", kind: "Widget", plural: "widgets", version: "v1", waitUntilServed: true}
#Kinds: gadget: {group: "example.com", kind: "Gadget", plural: "gadgets", version: "v1"}
out: input: _
out: resources: widget: object: {apiVersion: "example.com/v1", kind: "Widget"}
out: resources: gadget: object: {apiVersion: "example.com/v1", kind: "Gadget"}`
	delivered := func(items string) string {
		return "requiredResources: {cuegate.dev/served/example.com/v1/Widget: {items: [" + items + "]}}\n"
	}
	crd := func(version, established string) string {
		return delivered("{resource: {spec: {versions: [" + version + "]}, status: {conditions: [{type: Established, status: '" + established + "'}]}}}")
	}
	for name, c := range map[string]struct {
		request string
		held    bool
	}{
		"no answer yet":   {request: "{}"},
		"no CRD":          {request: delivered(""), held: true},
		"not established": {request: crd("{name: v1, served: true}", "False"), held: true},
		"another version": {request: crd("{name: v1, served: false}, {name: v2, served: true}", "True"), held: true},
		"served":          {request: crd("{name: v1, served: true}", "True")},
	} {
		rsp := respond(t, transform, c.request)
		asked := rsp.GetRequirements().GetResources()
		held := rsp.Desired.Resources["widget"] == nil
		if len(asked) != 1 || asked["cuegate.dev/served/example.com/v1/Widget"].GetMatchName() != "widgets.example.com" || held != c.held {
			t.Errorf("%s: got %v", name, rsp)
		}
	}
	exists := respond(t, transform, delivered("")+"observed: {resources: {widget: {resource: {kind: Widget}}}}")
	if exists.Requirements != nil || exists.Desired.Resources["widget"] == nil {
		t.Errorf("once the object exists: got %v", exists)
	}
}
