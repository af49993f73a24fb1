package managed_test

import (
	"strings"
	"testing"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/crossplane/managed"
	"github.com/cuegate/cuegate/internal/renderer"
)

const serverCRD = `
spec:
  versions:
  - name: v2
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              initProvider: {properties: {tier: {type: string}, size: {type: string}, keyId: {type: string}, edition: {type: string}}}
              forProvider:
                properties:
                  groupName: {type: string}
                  size: {type: string}
                  tier: {type: string, description: "The tier. Changing from Premium to Basic forces a new resource to be created."}
                  edition: {type: string, description: "Defaults to Standard. Changing this forces\na new Server to be created."}
                  zones: {type: array, description: "Immutable. Where it runs."}
                  keyId: {type: string, description: "The key, if any Changing this forces a new resource to be created."}
                  keyIdRef: {description: Reference to a Key in kms to populate keyId.}
                  keyIdSelector: {description: Selector for a Key in kms to populate keyId.}
                  subnetIdRefs: {description: References to Subnet in net to populate subnetIds.}
                  subnetIdSelector: {description: Selector for a list of Subnet in net to populate subnetIds.}
                  deletionProtection: {type: boolean, description: Defaults to true.}
                  disk:
                    description: A disk block. Changing this forces a new resource to be created.
                    properties:
                      format: {description: "(Forces new resource) The format."}
                      gigabytes: {description: Whether to force a new deployment is up to the service.}
`

func parse[T any](t *testing.T, text string) T {
	t.Helper()
	var value T
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func serverKind(t *testing.T) managed.Kind {
	gvk := schema.GroupVersionKind{Group: "sql.example.org", Version: "v2", Kind: "Server"}
	return managed.NewKind(gvk, parse[*extv1.CustomResourceDefinition](t, serverCRD), map[string][]string{"Server": {"extra.mode"}})
}

func compare(t *testing.T, kind managed.Kind, old, updated string) string {
	t.Helper()
	effects := map[managed.Effect]string{managed.Strands: "strands", managed.NeedsReplacement: "replaces", managed.Unprotects: "unprotects", managed.MovesSecret: "moves"}
	var found []string
	for _, c := range kind.Compare(parse[renderer.Object](t, old), parse[renderer.Object](t, updated)) {
		text := effects[c.Effect] + " " + c.Path[len(c.Path)-1].Key
		if c.Sometimes {
			text += "?"
		}
		found = append(found, text)
	}
	return strings.Join(found, ", ")
}

func TestCompareParameters(t *testing.T) {
	kind := serverKind(t)
	for _, c := range [][3]string{
		{"size: s", "size: m", ""},
		{"region: a", "region: b", "strands region"},
		{"", "region: b", "strands region?"},
		{"location: West Europe", "location: westeurope", ""},
		{"groupName: a", "groupName: b", "strands groupName"},
		{"edition: Standard", "edition: Pro", "replaces edition"},
		{"", "edition: Pro", "replaces edition"},
		{"", "edition: Standard", ""},
		{"edition: Standard", "", ""},
		{"edition: Pro", "", "replaces edition?"},
		{"tier: Basic", "tier: Premium", "replaces tier?"},
		{"zones: [a, b]", "zones: [b, a]", ""},
		{"zones: [a]", "zones: [a, b]", "replaces zones"},
		{"keyId: a", "keyId: b", "replaces keyId"},
		{"keyId: a", "keyIdRef: {name: k}", ""},
		{"keyIdRef: {name: k}", "keyId: a", ""},
		{"keyIdRef: {name: k}", "keyIdSelector: {matchControllerRef: true}", ""},
		{"", "keyIdRef: {name: k}", "replaces keyIdRef?"},
		{"disk: {gigabytes: 1}", "disk: {gigabytes: 2}", ""},
		{"disk: [{format: a}]", "disk: {format: a}", ""},
		{"disk: [{format: a}]", "disk: {format: b}", "replaces format"},
		{"", "disk: {gigabytes: 2}", "replaces disk"},
		{"extra: {mode: a}", "extra: {mode: b}", "replaces mode"},
		{"", "extra: {mode: b}", "replaces mode"},
		{"", "deletionProtection: false", "unprotects deletionProtection"},
		{"deletionProtection: true", "", ""},
		{"settings: {deletionProtectionEnabled: true}", "settings: {}", "unprotects deletionProtectionEnabled"},
		{"", "forceDestroy: true", "unprotects forceDestroy"},
		{"tags: {forceDestroy: false}", "tags: {forceDestroy: true}", ""},
	} {
		if got := compare(t, kind, "spec: {forProvider: {"+c[0]+"}}", "spec: {forProvider: {"+c[1]+"}}"); got != c[2] {
			t.Errorf("{%s} to {%s}: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestCompareObjects(t *testing.T) {
	named := func(name string) string {
		return "metadata: {name: db, annotations: {crossplane.io/external-name: " + name + "}}"
	}
	const observed = "managementPolicies: [Observe], "
	for _, c := range [][3]string{
		{named("a"), named("b"), "strands crossplane.io/external-name"},
		{"metadata: {name: db}", named("b"), "strands crossplane.io/external-name"},
		{named("a"), "metadata: {name: db}", "strands crossplane.io/external-name"},
		{"metadata: {name: db}", named("db"), ""},
		{"spec: {forProvider: {size: a}}", "{" + named("a") + ", spec: {forProvider: {size: a}}}", ""},
		{"spec: {}", "spec: {providerConfigRef: {kind: ClusterProviderConfig, name: default}}", ""},
		{"spec: {}", "spec: {providerConfigRef: {kind: ProviderConfig, name: default}}", "strands kind"},
		{"spec: {" + observed + "forProvider: {region: a}}", "spec: {" + observed + "forProvider: {region: b}}", ""},
		{"spec: {forProvider: {edition: a}}", "spec: {initProvider: {edition: a}}", ""},
		{"spec: {deletionPolicy: Orphan}", "spec: {}", "unprotects deletionPolicy"},
		{"spec: {deletionPolicy: Orphan}", "spec: {managementPolicies: [Observe, Create]}", ""},
		{"spec: {managementPolicies: [Observe, Create]}", `spec: {managementPolicies: ["*"]}`, "unprotects managementPolicies"},
		{"spec: {writeConnectionSecretToRef: {name: a}}", "spec: {writeConnectionSecretToRef: {name: b}}", "moves name"},
		{"spec: {}", "spec: {writeConnectionSecretToRef: {name: b}}", ""},
	} {
		if got := compare(t, serverKind(t), c[0], c[1]); got != c[2] {
			t.Errorf("%s to %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestTheTableNeedsNoCRD(t *testing.T) {
	for group, want := range map[string]string{"rds.aws.upbound.io": "replaces storageEncrypted", "rds.aws.m.upbound.io": "replaces storageEncrypted", "ec2.aws.upbound.io": ""} {
		kind := managed.NewKind(schema.GroupVersionKind{Group: group, Version: "v1beta1", Kind: "Instance"}, nil, nil)
		if got := compare(t, kind, "spec: {forProvider: {}}", "spec: {forProvider: {storageEncrypted: true}}"); got != want {
			t.Errorf("%s: got %q, want %q", group, got, want)
		}
	}
}

func TestSomeFieldsOnlyGrow(t *testing.T) {
	kind := managed.NewKind(schema.GroupVersionKind{Group: "rds.aws.m.upbound.io", Version: "v1beta1", Kind: "Instance"}, nil, nil)
	for _, c := range [][3]string{
		{"allocatedStorage: 100", "allocatedStorage: 20", "replaces allocatedStorage"},
		{"allocatedStorage: 20", "allocatedStorage: 100", ""},
		{"allocatedStorage: 20", "", ""},
		{`engineVersion: "16.10"`, `engineVersion: "16.9"`, "replaces engineVersion"},
		{`engineVersion: "16.9"`, `engineVersion: "16.10"`, ""},
		{`engineVersion: "16.2"`, `engineVersion: "16"`, ""},
		{"iops: 2000", "iops: 1000", ""},
	} {
		if got := compare(t, kind, "spec: {forProvider: {"+c[0]+"}}", "spec: {forProvider: {"+c[1]+"}}"); got != c[2] {
			t.Errorf("{%s} to {%s}: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestSamePlace(t *testing.T) {
	kind := serverKind(t)
	for _, c := range []struct {
		a, b renderer.Object
		want bool
	}{
		{renderer.Object{"region": "a"}, renderer.Object{"region": "a"}, true},
		{renderer.Object{"region": "a"}, renderer.Object{"region": "b"}, false},
		{renderer.Object{"groupNameSelector": renderer.Object{"matchControllerRef": true}}, renderer.Object{"groupNameSelector": renderer.Object{"matchControllerRef": true}}, false},
	} {
		body := func(parameters renderer.Object) renderer.Object {
			return renderer.Object{"spec": renderer.Object{"forProvider": parameters}}
		}
		if got := kind.SamePlace(body(c.a), body(c.b)); got != c.want {
			t.Errorf("%v and %v: got %t", c.a, c.b, got)
		}
	}
}

func TestReferences(t *testing.T) {
	for parameters, want := range map[string]string{
		"keyIdRef: {name: a}":                          "keyIdRef Key kms",
		"keyIdRef: {name: a}, keyId: b":                "",
		"keyIdRef: {name: a}, keyIdSelector: {}":       "keyIdRef Key kms",
		"subnetIdRefs: [{name: a}, {name: b}]":         "subnetIdRefs[0] Subnet net, subnetIdRefs[1] Subnet net",
		"subnetIdSelector: {matchControllerRef: true}": "subnetIdSelector Subnet net",
		"rule: [{roleRef: {name: a}}]":                 "rule[0].roleRef",
		"passwordSecretRef: {name: a}":                 "",
		"configMapKeyRef: {name: a, key: b}":           "",
		"manifest: {roleRef: {name: a}}":               "",
	} {
		var got []string
		for _, r := range serverKind(t).References(parse[renderer.Object](t, "spec: {forProvider: {"+parameters+"}}")) {
			got = append(got, strings.TrimSpace(r.Path[2:].String()+" "+r.Kind+" "+r.Group))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, want %q", parameters, got, want)
		}
	}
}

func TestPolicies(t *testing.T) {
	for spec, want := range map[string]struct{ supported, orphans bool }{
		"{}":                       {true, false},
		"{deletionPolicy: Orphan}": {true, true},
		"{managementPolicies: []}": {true, true},
		"{managementPolicies: [Update, Observe]}":                                 {true, true},
		"{managementPolicies: [Observe, Create, Delete], deletionPolicy: Orphan}": {true, false},
		"{managementPolicies: [Create, Update, Delete]}":                          {false, false},
		"{managementPolicies: [Observe, Update, Delete]}":                         {false, false},
		`{managementPolicies: ["*", Observe]}`:                                    {false, false},
	} {
		body := parse[renderer.Object](t, "spec: "+spec)
		if managed.PoliciesOf(body).Supported() != want.supported || managed.Orphans(body) != want.orphans {
			t.Errorf("%s: want %+v", spec, want)
		}
	}
}
