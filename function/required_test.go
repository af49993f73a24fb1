package function_test

import (
	"encoding/json"
	"fmt"
	"testing"
)

func TestStaleRequiredObjectsAreDropped(t *testing.T) {
	const transform = `
out: {
	input: {spec: {...}, metadata: {...}, requiredResources: close({settings: [...{data: size: string, ...}]})}
	requirements: settings: {apiVersion: "v1", kind: "ConfigMap", namespace: "team"} & input.spec.selector
	resources: a: object: sizes: [for o in input.requiredResources.settings {o.data.size}]
}`
	const byName, byLabel = "{matchName: new}", "{matchLabels: {tier: new}}"
	object := func(metadata, data string) string {
		return fmt.Sprintf("{items: [{resource: {apiVersion: v1, kind: ConfigMap, metadata: %s, data: %s}}]}", metadata, data)
	}
	good := object("{name: new, namespace: team, labels: {tier: new}}", "{size: large}")
	for title, c := range map[string]struct{ selector, delivered, want string }{
		"current":           {byName, "settings: " + good, `["large"]`},
		"current, by label": {byLabel, "settings: " + good, `["large"]`},
		"cluster-scoped":    {byName, "settings: " + object("{name: new}", "{size: large}"), `["large"]`},
		"another name":      {byName, "settings: " + object("{name: old, namespace: team}", "{}"), "[]"},
		"another namespace": {byName, "settings: " + object("{name: new, namespace: old}", "{size: small}"), "[]"},
		"another label":     {byLabel, "settings: " + object("{name: new, labels: {tier: old}}", "{}"), "[]"},
		"renamed":           {byName, "config: " + good, "[]"},
		"one of two":        {byName, "config: " + good + ", settings: " + good, `["large"]`},
	} {
		t.Run(title, func(t *testing.T) {
			rsp := respond(t, transform, fmt.Sprintf("{observed: {composite: {resource: {spec: {selector: %s}}}}, requiredResources: {%s}}", c.selector, c.delivered))
			got, err := json.Marshal(rsp.GetDesired().GetResources()["a"].GetResource().AsMap()["sizes"])
			if err != nil || string(got) != c.want || rsp.GetRequirements().GetResources()["settings"] == nil {
				t.Errorf("got %s and the requirements %v, want %s", got, rsp.GetRequirements(), c.want)
			}
		})
	}
}
