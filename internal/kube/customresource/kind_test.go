package customresource

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
)

const databases = `
metadata: {name: databases.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {kind: Database, plural: databases}
  versions:
  - {name: v0, served: false}
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema: &schema
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [engine]
            x-kubernetes-validations:
            - {rule: self.min <= self.size, message: min must not exceed size}
            properties:
              engine: {type: string, enum: [postgres, mysql]}
              size: {type: integer, default: 10, maximum: 100}
              min: {type: integer, default: 1}
              note: {type: string}
              region:
                type: string
                x-kubernetes-validations: [{rule: self == oldSelf, message: region is immutable}]
              tags: {type: object, additionalProperties: {type: string, maxLength: 3}}
              free: {type: object, x-kubernetes-preserve-unknown-fields: true}
              source:
                type: object
                properties: {url: {type: string}, path: {type: string}}
                oneOf: [{required: [url]}, {required: [path]}]
              users:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items: {type: object, required: [name], properties: {name: {type: string, pattern: '^[a-z]+$'}}}
          status:
            type: object
            properties:
              port: {type: integer, minimum: 1}
  - {name: v1beta1, served: true, deprecated: true, subresources: {status: {}}, schema: *schema}
`

func newKind(t testing.TB, text string) *Kind {
	t.Helper()
	var crd extv1.CustomResourceDefinition
	if err := yaml.Unmarshal([]byte(text), &crd); err != nil {
		t.Fatal(err)
	}
	kind, err := New(&crd)
	if err != nil {
		t.Fatal(err)
	}
	return kind
}

func database(t testing.TB, spec string) map[string]any {
	t.Helper()
	var object map[string]any
	if err := yaml.Unmarshal([]byte("{apiVersion: example.org/v1, kind: Database, metadata: {name: db}, spec: {"+spec+"}}"), &object); err != nil {
		t.Fatal(err)
	}
	return object
}

func describe(problems []Problem) string {
	var lines []string
	for _, p := range problems {
		lines = append(lines, "["+string(p.Class)+"] "+p.String())
	}
	return strings.Join(lines, "\n")
}

func TestAdmit(t *testing.T) {
	kind := newKind(t, databases)
	for spec, want := range map[string]string{
		`engine: mysql, size: 20.0, free: {a: [1]}`:    ``,
		`engine: mysql, size: null`:                    ``,
		``:                                             `[missing] spec.engine: required`,
		`engine: pg`:                                   `[invalid value] spec.engine: unsupported value "pg": supported values: "postgres", "mysql"`,
		`engine: mysql, size: 101`:                     `[invalid value] spec.size: invalid value 101: should be less than or equal to 100`,
		`engine: mysql, size: 1.5`:                     `[wrong type] spec.size: must be of type integer`,
		`engine: mysql, note: null`:                    `[wrong type] spec.note: must be of type string, not null; leave the field out instead`,
		`engine: mysql, min: 11`:                       `[invalid value] spec.min: min must not exceed size`,
		`engine: mysql, tags: {a.b/c: long}`:           `[invalid value] spec.tags["a.b/c"]: too long: may not be more than 3 bytes`,
		`engine: mysql, source: {url: a, path: b}`:     `[invalid value] spec.source: must validate one and only one schema (oneOf). Found 2 valid alternatives`,
		`engine: mysql, users: [{name: a}, {name: B}]`: `[invalid value] spec.users[1].name: invalid value "B": should match '^[a-z]+$'`,
		`engine: mysql, users: [{name: a}, {name: a}]`: `[duplicate key] spec.users[1].name: duplicate entry: name "a" is also at index 0`,
		`engine: 1, sise: 1, url: a`: "[wrong type] spec.engine: must be a string, not a number\n" +
			"[unknown field] spec.sise: unknown field; did you mean \"size\"?\n" +
			"[unknown field] spec.url: unknown field; did you mean spec.source.url?",
	} {
		object := database(t, spec)
		_, problems := kind.Admit(object)
		if got := describe(problems); got != want {
			t.Errorf("%s:\n got %s\nwant %s", spec, got, want)
		}
		if diff := cmp.Diff(database(t, spec), object); diff != "" {
			t.Errorf("%s: the input changed:\n%s", spec, diff)
		}
	}
}

func TestAdmitDefaultsAndKeepsMetadata(t *testing.T) {
	object := database(t, "engine: mysql")
	object["metadata"] = map[string]any{"name": "db", "uid": "1", "resourceVersion": "7", "managedFields": []any{}}
	got, problems := newKind(t, databases).Admit(object)
	want := apply.Normalize(object)
	want["spec"] = map[string]any{"engine": "mysql", "size": int64(10), "min": int64(1)}
	if diff := cmp.Diff(want, got); diff != "" || len(problems) > 0 {
		t.Errorf("%s%s", diff, describe(problems))
	}
}

func TestVersions(t *testing.T) {
	kind := newKind(t, databases)
	object := database(t, "engine: mysql, note: old")
	object["apiVersion"] = "example.org/v0"
	if got := describe(kind.Apply(object, nil).Refusals); got != "[not served] apiVersion: must be example.org/v1 or example.org/v1beta1" {
		t.Error(got)
	}
	object["apiVersion"] = "example.org/v1beta1"
	old := kind.Apply(object, nil)
	if got := describe(old.Warnings); got != "[server warning] apiVersion: example.org/v1beta1 Database is deprecated" {
		t.Error(got)
	}
	updated := kind.Apply(database(t, "engine: mysql"), old.Stored)
	if updated.Stored == nil || fieldpath.Text(updated.Stored.Object(), "spec", "note") != "" {
		t.Errorf("a field dropped along with the version stays: %+v", updated)
	}
}

func TestUpdate(t *testing.T) {
	stored := newKind(t, databases).Apply(database(t, "engine: mysql, region: eu, size: 90"), nil).Stored
	tightened := newKind(t, strings.Replace(databases, "maximum: 100", "maximum: 50", 1))
	for spec, want := range map[string]string{
		"engine: postgres, region: eu, size: 90": ``,
		"engine: mysql, region: us, size: 90":    `[immutable] spec.region: cannot change to "us": region is immutable`,
		"engine: mysql, region: eu, size: 91":    `[invalid value] spec.size: invalid value 91: should be less than or equal to 50`,
	} {
		if got := describe(tightened.Apply(database(t, spec), stored).Refusals); got != want {
			t.Errorf("%s:\n got %s\nwant %s", spec, got, want)
		}
	}
}

func TestValidateStatus(t *testing.T) {
	kind := newKind(t, databases)
	bare := map[string]any{"apiVersion": "example.org/v1", "kind": "Database"}
	for want, status := range map[string]map[string]any{
		``: {"port": 5432.0},
		`[invalid value] status.port: invalid value 0: should be greater than or equal to 1`:       {"port": 0},
		`[unknown field] status.prot: unknown field; did you mean "port"?`:                         {"prot": 1},
		`[wrong type] status.port: must be of type integer, not null; leave the field out instead`: {"port": nil},
	} {
		for _, object := range []map[string]any{bare, database(t, "engine: mysql")} {
			if got := describe(kind.ValidateStatus(object, status)); got != want {
				t.Errorf("%v:\n got %s\nwant %s", status, got, want)
			}
		}
	}
}

func TestNewRefusesASchemaThatIsNotStructural(t *testing.T) {
	var crd extv1.CustomResourceDefinition
	if err := yaml.Unmarshal([]byte(strings.Replace(databases, "note: {type: string}", "note: {}", 1)), &crd); err != nil {
		t.Fatal(err)
	}
	if _, err := New(&crd); err == nil || !strings.Contains(err.Error(), "properties[note].type") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkAdmit(b *testing.B) {
	kind, object := newKind(b, databases), database(b, "engine: mysql, users: [{name: a}]")
	for b.Loop() {
		kind.Admit(object)
	}
}

func BenchmarkFirstAdmit(b *testing.B) {
	object := database(b, "engine: mysql")
	for b.Loop() {
		newKind(b, databases).Admit(object)
	}
}
