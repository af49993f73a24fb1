package xrd_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

// golden means what module does, and spells nearly everything otherwise than YAML would.
const golden = `# A comment.
kind: CompositeResourceDefinition
apiVersion: apiextensions.crossplane.io/v2
metadata: {name: apps.shop.example.com, creationTimestamp: null}
spec:
  group: shop.example.com
  names: {kind: App, plural: apps, singular: app, shortNames: [app, ap], categories: [web, platform]}
  versions:
  - name: v1alpha1
    served: true
    referenceable: true
    additionalPrinterColumns:
    - {name: WANTED, type: integer, jsonPath: .spec.replicas}
    - {name: WHY, type: string, jsonPath: ".status.conditions[?(@.type=='Ready')].reason"}
    - {name: TEAM, type: string, jsonPath: .metadata.labels.team, priority: 1}
    - {name: PORT, type: number, jsonPath: ".spec.ports[0].port"}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          metadata: {type: object, properties: {name: {type: string, maxLength: 40}}}
          status: {type: object, required: [url], properties: {url: {type: string}}}
          spec:
            type: object
            required: [size, replicas, ports, probe]
            properties:
              size: {type: string, enum: [m, s], minLength: 0}
              replicas: {type: integer, default: 1, allOf: [{minimum: 1}], description: How many pods to run.}
              ports:
                type: array
                default: []
                items: {type: object, required: [port], properties: {port: {type: integer, format: int32}}}
              probe:
                type: object
                default: {period: 10}
                required: [period]
                properties: {period: {type: integer, default: 10}}
`

func TestCompare(t *testing.T) {
	d, _ := build(t, module)
	own, err := d.YAML()
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{string(own), golden} {
		if got, err := d.Compare(yamlfile.Text{File: "xrd.yaml", Data: []byte(text)}); got != nil || err != nil {
			t.Errorf("want no difference, got %+v, %v", got, err)
		}
	}
	for _, c := range []struct{ from, to, want string }{
		{"minimum: 1", "minimum: 2", "28 23 minimum of spec.replicas is 2 in the golden but 1 in the module"},
		{"default: 1,", "default: 2,", "28 23 default of spec.replicas is 2 in the golden but 1 in the module"},
		{"[m, s]", "[m]", `27 26 enum of spec.size is ["m"] in the golden but ["m","s"] in the module`},
		{"[size, replicas", "[replicas", "27 26 spec.size is required in the module but not in the golden"},
		{"{period: 10}", "{period: 5}", `35 25 default of spec.probe is {"period":5} in the golden but {} in the module`},
		{"type: integer, format: int32", "type: string", `32 24 the type of spec.ports[*].port is "string" in the golden but "integer" in the module`},
		{"{url: {type: string}}", "{}", "22 29 status.url is in the module but not in the golden"},
		{"{url: {type: string}}", "{url: {type: string}, ip: {}}", "22 28 status.ip is in the golden but not in the module"},
		{"type: array", "type: array\n                x-kubernetes-list-type: set", `31 24 x-kubernetes-list-type of spec.ports is "set" in the golden but unset in the module`},
		{"name: v1alpha1", "name: v1", `9 3 XRD spec.versions[0].name is "v1" in the golden but "v1alpha1" in the module`},
		{"name: WHY", "name: REASON", `14 14 XRD spec.versions[0].additionalPrinterColumns[1].name is "REASON" in the golden but "WHY" in the module`},
		{"How many", "How few", "28 23 the description of spec.replicas is not the golden's"},
	} {
		got, err := d.Compare(yamlfile.Text{File: "xrd.yaml", Data: []byte(edited(t, golden, c.from, c.to))})
		if err != nil || len(got) != 1 {
			t.Errorf("%s: want one difference, got %+v, %v", c.to, got, err)
			continue
		}
		if text := fmt.Sprint(got[0].Golden.Line, got[0].Module.Line, " ", got[0].Message); text != c.want || got[0].Wording != strings.Contains(c.want, "description") {
			t.Errorf("got  %s (%+v)\nwant %s", text, got[0], c.want)
		}
	}
}

func TestCompareRefusesWhatIsNoXRD(t *testing.T) {
	d, _ := build(t, module)
	for _, text := range []string{"", "kind: Composition", "a: [", edited(t, golden, "required: [url]", "required: 3")} {
		if _, err := d.Compare(yamlfile.Text{File: "xrd.yaml", Data: []byte(text)}); err == nil || !strings.HasPrefix(err.Error(), "xrd.yaml:") {
			t.Errorf("%.20q: got %v", text, err)
		}
	}
	if got, err := d.Compare(yamlfile.Text{Data: []byte("kind: CompositeResourceDefinition")}); err != nil || got == nil {
		t.Errorf("an XRD with nothing in it: got %v, %v", got, err)
	}
}
