package engine_test

import (
	"testing"

	"github.com/cuegate/cuegate/engine"
)

func TestOnlyWhatAnotherManagerOwnsIsCeded(t *testing.T) {
	m := load(t, `
#Kinds: widget: {group: "example.org", kind: "Widget", plural: "widgets", version: "v1", cede: ["spec.versions", "spec.conversion"]}
out: input: _
out: resources: crd: object: {
	apiVersion: "apiextensions.k8s.io/v1"
	kind:       "CustomResourceDefinition"
	spec: {group: "example.org", names: kind: "Widget", versions: [{name: "v1"}], conversion: {strategy: "Webhook", webhook: caBundle: "none"}}
}`)
	spec := func(manager string, owned object) object {
		entry := object{"manager": manager, "fieldsV1": object{"f:spec": owned}}
		observed := map[string]object{"crd": {"metadata": object{"managedFields": []any{entry}}}}
		return render(t, m, engine.Input{Observed: observed}).Resources["crd"].Object["spec"].(object)
	}
	whole := render(t, m, engine.Input{}).Resources["crd"].Object["spec"]

	pinned := render(t, m, engine.Input{Observed: map[string]object{"crd": {"metadata": object{"resourceVersion": "7"}}}})
	equal(t, pinned.Resources["crd"].Object["metadata"], object{"resourceVersion": "7"})
	equal(t, pinned.Unceded["crd"]["metadata"], nil)

	equal(t, spec("apiextensions.crossplane.io/composed/1a2b", object{"f:versions": object{}}), whole)
	equal(t, spec("operator", object{"f:group": object{}, "f:conversion": object{}}), whole)
	equal(t, spec("operator", object{"f:versions": object{}, "f:conversion": object{"f:webhook": object{"f:caBundle": object{}}}}), object{
		"group": "example.org", "names": object{"kind": "Widget"}, "conversion": object{"strategy": "Webhook", "webhook": object{}},
	})
}
