package compose

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

func parse(t *testing.T, text string) (object map[string]any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestShape(t *testing.T) {
	const (
		label      = `crossplane.io/composite: demo`
		annotation = `annotations: {crossplane.io/composition-resource-name: key}`
		owner      = `{apiVersion: example.com/v1, kind: App, name: demo, uid: ` + uid + `, controller: true, blockOwnerDeletion: true}`
	)
	for _, c := range []struct{ namespace, written, sent string }{
		{"team", `{name: a, namespace: other, labels: {b: c, d: null, crossplane.io/composite: mine}}`,
			`{name: a, namespace: team, labels: {b: c, d: "", ` + label + `}, ` + annotation + `, ownerReferences: [` + owner + `]}`},
		{"", `{name: a, namespace: other, labels: {b: c, d: 1}, annotations: [x], ownerReferences: [{name: b}]}`,
			`{name: a, namespace: other, labels: {` + label + `}, ` + annotation + `, ownerReferences: [{name: b}, ` + owner + `]}`},
	} {
		object := parse(t, "metadata: "+c.written)
		sent := Shape(object, "key", Composite{APIVersion: "example.com/v1", Kind: "App", Name: "demo", Namespace: c.namespace})
		if want := parse(t, "metadata: "+c.sent); !reflect.DeepEqual(sent, want) {
			t.Errorf("%s is sent as\n%v, want\n%v", c.written, sent, want)
		}
		if !reflect.DeepEqual(object, parse(t, "metadata: "+c.written)) {
			t.Errorf("%s was changed", c.written)
		}
	}
}

func TestGeneratedNames(t *testing.T) {
	for _, c := range []struct{ composite, metadata, prefix string }{
		{"demo", "{}", "demo"},
		{"demo", "{name: 7}", "demo"},
		{"demo", "{generateName: job-}", "job"},
		{strings.Repeat("a", 63), "{}", strings.Repeat("a", 50)},
	} {
		name := func(key string) string {
			return fieldpath.Text(Shape(parse(t, "metadata: "+c.metadata), key, Composite{Name: c.composite}), "metadata", "name")
		}
		if !regexp.MustCompile("^"+c.prefix+"-[0-9a-f]{12}$").MatchString(name("a")) || name("a") == name("b") {
			t.Errorf("%s under %s is named %s and %s", c.metadata, c.composite, name("a"), name("b"))
		}
	}
}

func TestValidName(t *testing.T) {
	role, secret := schema.GroupKind{Group: rbacv1.GroupName, Kind: "Role"}, schema.GroupKind{Kind: "Secret"}
	for name, want := range map[string][2]bool{
		"a.b-c": {true, true}, "system:a": {true, false}, "Upper:Case": {}, "a_b": {}, "": {}, strings.Repeat("a", 254): {},
	} {
		if got := [2]bool{ValidName(role, name), ValidName(secret, name)}; got != want {
			t.Errorf("%q as a Role and a Secret: %v, want %v", name, got, want)
		}
	}
}

func TestClusterRole(t *testing.T) {
	data, err := ClusterRole("apps.example.com", []Grant{
		{Group: rbacv1.GroupName, Plural: "roles"}, {Group: "batch", Plural: "jobs"},
		{Group: "batch", Plural: "jobs", ReadOnly: true}, {Plural: "nodes", ReadOnly: true},
	})
	var role rbacv1.ClusterRole
	if err == nil {
		err = yaml.UnmarshalStrict(data, &role)
	}
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, rule := range role.Rules {
		got = append(got, rule.APIGroups[0]+"/"+rule.Resources[0]+" "+strings.Join(rule.Verbs, ","))
	}
	want := []string{
		"/nodes get,list,watch",
		"batch/jobs get,list,watch,create,update,patch,delete",
		"rbac.authorization.k8s.io/roles get,list,watch,create,update,patch,delete,bind,escalate",
	}
	if !reflect.DeepEqual(got, want) || role.Labels["rbac.crossplane.io/aggregate-to-crossplane"] != "true" {
		t.Errorf("got\n%s", data)
	}
}
