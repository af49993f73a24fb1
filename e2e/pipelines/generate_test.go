package pipelines

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

type object = map[string]any

const (
	templating   = "function-go-templating"
	patching     = "function-patch-and-transform"
	environments = "function-environment-configs"
)

// resourceNames are few, so that steps often meet each other's resources.
var resourceNames = []string{"first", "second", "third"}

// generator makes Compositions and their inputs from a seed.
type generator struct{ *rand.Rand }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// some returns up to most of the choices.
func some[T any](g generator, most int, choices []T) []T {
	var chosen []T
	for range g.IntN(most + 1) {
		chosen = append(chosen, pick(g, choices...))
	}
	return chosen
}

func parse(text string) any {
	var value any
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		panic(fmt.Sprint(text, ": ", err))
	}
	return step.Carry(value)
}

func lines(text string) []string { return strings.Split(strings.TrimSpace(text), "\n") }

// specValues has a list of the values of each field. Most are plain, and some are what YAML or a double misreads.
var specValues = parse(`
text:   [abc, abc, web-1, "Hello World", "no", "010", "1e3", "a: b", "", "é<&>", "x#y", "2024-01-01", "null"]
tier:   [small, small, large, large, other]
digits: ["1", "42", "42", "-7", "2.5", "true", "500Mi"]
count:  [0, 1, 3, 20, 1000000, -4, 9007199254740993]
ratio:  [0.5, 1, 2.75, 1.0e+21, -0.000001]
flag:   [true, false]
list:   [[], [a], [a, b, a], [1, 2.5, true]]
tags:   [{}, {a: b}, {a: other, team: red}, {a: "", nested: {deep: 1, list: [1]}}]
items:  [[], [{name: one, port: 80}], [{name: one, port: 80}, {name: two}]]
json:   ['{"a": 1, "b": [2.5]}', '{"a": {"b": null}}', '[1, "two"]']
`).(object)

func (g generator) spec() object {
	spec := object{}
	for _, field := range slices.Sorted(maps.Keys(specValues)) {
		if !g.oneIn(12) {
			spec[field] = pick(g, specValues[field].([]any)...)
		}
	}
	return spec
}

var clusterObjects = parse(`
- {apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: base, labels: {kind: shared}},
   data: {template: "{apiVersion: example.org/v1, kind: App, status: {from: {{ len .observed }}}}", region: north, weight: 2, limit: 1000000, tier: small, nested: {a: 1, list: [1, 2]}}}
- {apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: small, labels: {kind: shared, tier: small}},
   data: {weight: 1, nested: {b: 2, list: [3]}}}
- {apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: large, labels: {tier: large}},
   data: {region: south, weight: 3, nested: flat}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: small, namespace: team, labels: {role: lookup}}, data: {next: large}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: large, namespace: team, labels: {role: lookup}}, data: {next: small}}
- {apiVersion: v1, kind: Secret, metadata: {name: login, namespace: team}, data: {user: YWRtaW4=, password: czNjcmV0}}
`).([]any)

func (g generator) cluster() []object {
	var cluster []object
	for _, candidate := range clusterObjects {
		if fieldpath.Text(candidate, "kind") == "Secret" || !g.oneIn(30) {
			cluster = append(cluster, candidate.(object))
		}
	}
	return cluster
}

var statuses = parse(`
- {}
- {conditions: [{type: Ready, status: "False", reason: Creating, lastTransitionTime: "2024-01-01T00:00:00Z"}], up: false}
- {conditions: [{type: Ready, status: "True", reason: Available, lastTransitionTime: "2024-01-01T00:00:00Z"}], id: abc, port: 5432, up: true}
- {conditions: [{type: Synced, status: "True", reason: Done, lastTransitionTime: "2024-01-01T00:00:00Z"},
    {type: Ready, status: "True", reason: Available, lastTransitionTime: "2024-01-01T00:00:00Z"}], id: xyz, port: 1, tags: {a: seen}}
`).([]any)

// input returns an XR. Two in three have some of their objects already.
func (g generator) input(namespace string) renderer.Input {
	in := renderer.Input{Name: pick(g, "shop", "a.b"), Namespace: namespace, Spec: g.spec(), Complete: true}
	if g.oneIn(2) {
		in.Metadata = parse(`{labels: {team: red}, annotations: {example.org/note: hello}}`).(object)
	}
	if g.oneIn(3) {
		return in
	}
	in.Status = object{"id": "earlier"}
	in.Observed = map[string]object{}
	in.Connections = map[string]map[string][]byte{}
	for _, name := range resourceNames {
		if g.oneIn(4) {
			continue
		}
		metadata := object{"name": "old-" + name, "namespace": "team", "annotations": object{nameAnnotation: name}}
		in.Observed[name] = object{"apiVersion": "example.org/v1", "kind": "Thing", "metadata": metadata, "status": pick(g, statuses...)}
		if g.oneIn(2) {
			in.Observed[name]["spec"] = object{"writeConnectionSecretToRef": object{"name": "login", "namespace": "team"}}
			in.Connections[name] = map[string][]byte{"user": []byte("admin"), "password": []byte("s3cret")}
		}
	}
	return in
}

// probe shows what a pipeline hands to its next step, of which Crossplane's answer has only a part.
const probe = `
{{- $xr := .observed.composite.resource }}
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    {{ setResourceNameAnnotation "probe" }}
    gotemplating.fn.crossplane.io/ready: "True"
desired: {{ toJson .desired }}
context: {{ toJson .context }}
observed: {{ toJson .observed.resources }}
request: {{ keys . | sortAlpha | toJson }}
capabilities: {{ toJson .meta.capabilities }}
identity: {{ pick $xr.metadata "name" "namespace" "uid" "labels" "annotations" | toJson }}
composition: {{ ($xr.spec.crossplane | default $xr.spec).compositionRef.name }}
secret: {{ toJson $xr.spec.writeConnectionSecretToRef }}
conditions: [{{ range $xr.status.conditions }}{{ .type }}={{ .status }},{{ end }}]
`

func stepOf(function string, input object) object {
	return object{"functionRef": object{"name": function}, "input": input}
}

func inlineTemplate(template string) object {
	return object{"apiVersion": "gotemplating.fn.crossplane.io/v1beta1", "kind": "GoTemplate", "source": "Inline", "inline": object{"template": template}}
}

func (g generator) composition() object {
	var steps []any
	if g.oneIn(2) {
		steps = append(steps, g.environmentStep())
	}
	for range 1 + g.IntN(2) {
		steps = append(steps, pick(g, g.templateStep, g.patchStep)())
	}
	if g.oneIn(8) {
		steps = append(steps, g.environmentStep())
	}
	if !g.oneIn(4) {
		steps = append(steps, stepOf(templating, inlineTemplate(probe)))
	}
	for i, added := range steps {
		added.(object)["step"] = fmt.Sprint("step-", i)
	}
	spec := object{"compositeTypeRef": object{"apiVersion": "example.org/v1", "kind": "App"}, "mode": "Pipeline", "pipeline": steps}
	if g.oneIn(2) {
		spec["writeConnectionSecretsToNamespace"] = "system"
	}
	return object{"apiVersion": "apiextensions.crossplane.io/v1", "kind": "Composition", "metadata": object{"name": "apps"}, "spec": spec}
}

var environmentSources = parse(`
- {ref: {name: base}}
- {type: Reference, ref: {name: small}}
- {ref: {name: large}}
- {ref: {name: base}, toFieldPath: moved.here}
- {type: Selector, selector: {matchLabels: [{key: tier, valueFromFieldPath: spec.tier}]}}
- {type: Selector, selector: {mode: Multiple, matchLabels: [{key: tier, valueFromFieldPath: spec.tier, fromFieldPathPolicy: Optional}]}}
- {type: Selector, selector: {mode: Multiple, matchLabels: [{key: kind, type: Value, value: shared}]}}
- {type: Selector, selector: {mode: Multiple, sortByFieldPath: data.weight, matchLabels: [{key: kind, type: Value, value: shared}]}}
- {type: Selector, selector: {mode: Multiple, minMatch: 2, maxMatch: 1, matchLabels: [{key: kind, type: Value, value: shared}]}}
- {type: Selector, selector: {matchLabels: [{key: tier, type: FromEnvironmentFieldPath, valueFromFieldPath: tier, fromFieldPathPolicy: Optional}]}}
`).([]any)

func (g generator) environmentStep() object {
	spec := object{}
	if sources := some(g, 3, environmentSources); sources != nil {
		spec["environmentConfigs"] = sources
	}
	if g.oneIn(2) {
		spec["defaultData"] = parse(`{region: default, only: here, nested: {c: 3}}`)
	}
	if g.oneIn(2) {
		spec["policy"] = object{"resolution": "Optional"}
	}
	return stepOf(environments, object{"apiVersion": "environmentconfigs.fn.crossplane.io/v1beta1", "kind": "Input", "spec": spec})
}
