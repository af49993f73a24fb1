package composition

import (
	"testing"

	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
)

// FuzzSpec covers what lies around templates and patches: the steps, the environment and mode: Resources.
func FuzzSpec(f *testing.F) {
	const selector = "{type: Selector, toFieldPath: a.b, selector: {mode: Multiple, maxMatch: 1, sortByFieldPath: data.n, " +
		"matchLabels: [{key: tier, type: FromCompositeFieldPath, valueFromFieldPath: spec.a}]}}"
	f.Add("  pipeline:\n" + environmentStep("environmentConfigs: ["+selector+", {ref: {name: first}}]") + stepText("ready", "function-auto-ready", ""))
	f.Add("  pipeline:\n" + stepText("own", "function-kcl", "source: |\n  if oxr.spec.a == 'x': name = \"thing\"") +
		"    requirements: {requiredResources: [{requirementName: a, apiVersion: v1, kind: ConfigMap, name: b}]}\n")
	f.Add("  environment: {environmentConfigs: [" + selector + "], patches: [{fromFieldPath: spec.a, toFieldPath: a}]}\n" +
		"  patchSets: [{name: all, patches: [{fromFieldPath: spec.a}]}]\n" +
		"  resources: [{base: {apiVersion: v1, kind: ConfigMap}, patches: [{type: PatchSet, patchSetName: all}], readinessChecks: [{type: None}]}]\n")

	const config = "{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, "
	around := Surroundings{Scope: namespaced, Objects: []renderer.Object{
		object(f, config+"metadata: {name: first, labels: {tier: x}}, data: {'n': 2}}"),
		object(f, config+"metadata: {name: second, labels: {tier: x}}, data: {'n': 1}}"),
	}}
	f.Fuzz(func(t *testing.T, spec string) {
		if _, err := (yamlfile.Text{File: "composition.yaml", Data: []byte(head + spec)}).Object(); err == nil {
			parse(t, "composition.yaml", head+spec, around).wantLinesEverywhere()
		}
	})
}
