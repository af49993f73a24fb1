package xrd_test

import (
	"strings"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"github.com/google/go-cmp/cmp"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/cue/definition"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

const module = `#API: {
	group:   "shop.example.com"
	version: "v1alpha1"
	kind:    "App"
	plural:  "apps"
	scope:   *"Namespaced" | "Cluster"
	shortNames: ["ap", "app"]
	categories: [
		"platform",
		"web",
	]
	printerColumns: [
		{name: "WANTED", type: "integer", jsonPath: ".spec.replicas"},
		{name: "WHY", type: "string", jsonPath: ".status.conditions[?(@.type=='Ready')].reason"},
		{name: "TEAM", type: "string", jsonPath: ".metadata.labels.team", priority: 1},
		{name: "PORT", type: "number", jsonPath: ".spec.ports[0].port"},
	]
	maxNameLength: 40
}
#Spec: {
	// How many pods
	// to run.
	replicas: *1 | int & >0
	ports: [...{port: int32}]
	probe: period: *10 | int
	size!: "s" | "m"
}
#Status: {
	url: string
}
`

func build(t testing.TB, text string) (*xrd.Definition, []xrd.Problem) {
	t.Helper()
	root := cuecontext.New().CompileString(text, cue.Filename("api.cue"))
	if err := root.Validate(); err != nil {
		t.Fatal(err)
	}
	d, problems := definition.FromModule(root, func(file string) bool { return file == "api.cue" })
	if d != nil {
		problems = append(problems, d.Validate()...)
	}
	return d, problems
}

func edited(t *testing.T, text, from, to string) string {
	t.Helper()
	if !strings.Contains(text, from) {
		t.Fatalf("no %q to replace", from)
	}
	return strings.Replace(text, from, to, 1)
}

func TestCorrectModule(t *testing.T) {
	d, problems := build(t, module)
	if problems != nil {
		t.Fatalf("%+v", problems)
	}
	root := d.CRD.Spec.Versions[0].Schema.OpenAPIV3Schema
	if got := *root.Properties["metadata"].Properties["name"].MaxLength; got != 40 {
		t.Errorf("names may have %d letters, want 40", got)
	}
	if _, ok := root.Properties["spec"].Properties["crossplane"]; !ok || root.Properties["status"].Required != nil {
		t.Errorf("the CRD lacks spec.crossplane, or requires a status: %+v", root)
	}
	if got := d.Place(fieldpath.New("spec", "ports").Index(2).Key("port")).String(); got != "api.cue:24:14" {
		t.Errorf("a port is declared at %s", got)
	}
	if got := d.APIPlace(fieldpath.New("categories").Index(1)).String(); got != "api.cue:10:3" {
		t.Errorf("the second category is at %s", got)
	}
}

func TestEachMistakeIsOneProblemOnItsLine(t *testing.T) {
	for _, c := range []struct {
		from, to string
		kind     xrd.Kind
		line     int
		says     string
		repair   string
	}{
		{`plural:  "apps"`, ``, xrd.BadAPI, 1, "has no plural", ""},
		{`"v1alpha1"`, `1`, xrd.BadAPI, 3, "must be a string", ""},
		{`"App"`, `string`, xrd.BadAPI, 4, "no concrete value", ""},
		{`["ap", "app"]`, `"ap"`, xrd.BadAPI, 7, "must be a list", ""},
		{`{name: "WANTED", type: "integer", jsonPath: ".spec.replicas"}`, `"WANTED"`, xrd.BadAPI, 13, "must be a struct", ""},
		{`40`, `64`, xrd.BadAPI, 18, "from 1 to 63", ""},
		{`#API`, `#Api`, xrd.BadAPI, 1, "no #API", ""},
		{`#Spec`, `#spec`, xrd.BadSchema, 20, "no #Spec", ""},
		{`shortNames`, `shortnames`, xrd.UnknownKey, 7, `did you mean "shortNames"`, "shortNames"},
		{`priority`, `prio`, xrd.UnknownKey, 15, "printerColumns[2].prio", "priority"},
		{`plural: `, `plurals: `, xrd.BadAPI, 5, `did you mean "plural"`, "plural"},
		{`jsonPath: ".spec.replicas"`, `JSONPath: ".spec.replicas"`, xrd.BadAPI, 13, `did you mean "jsonPath"`, "jsonPath"},
		{`size!:`, `crossplane?:`, xrd.ReservedName, 26, "spec.crossplane", ""},
		{`url: string`, `conditions: [...string]`, xrd.ReservedName, 29, "status.conditions", ""},
		{`url: string`, `...`, xrd.Drift, 28, "top of status", ""},
		{`"shop.example.com"`, `"Shop.example.com"`, xrd.BadName, 2, "not lower case", `"shop.example.com"`},
		{`"shop.example.com"`, `"shop"`, xrd.BadName, 2, "at least one dot", ""},
		{`"shop.example.com"`, `"shop.k8s.io"`, xrd.BadName, 2, "Kubernetes project", ""},
		{`"shop.example.com"`, `"` + strings.Repeat("a.", 124) + `com"`, xrd.BadName, 5, "253", ""},
		{`"v1alpha1"`, `"v1.0"`, xrd.BadName, 3, "#API.version", ""},
		{`"v1alpha1"`, `""`, xrd.BadName, 3, "empty", ""},
		{`"App"`, `"Web_App"`, xrd.BadName, 4, "#API.kind", ""},
		{`"App"`, `"` + strings.Repeat("A", 60) + `"`, xrd.BadName, 4, "59", ""},
		{`"apps"`, `"Apps"`, xrd.BadName, 5, "not lower case", `"apps"`},
		{`*"Namespaced" | "Cluster"`, `"cluster"`, xrd.BadName, 6, "scope", `"Cluster"`},
		{`*"Namespaced" | "Cluster"`, `"LegacyCluster"`, xrd.BadName, 6, "scope", ""},
		{`"ap"`, `"AP"`, xrd.BadName, 7, "shortNames[0]", `"ap"`},
		{`"web"`, `"web apps"`, xrd.BadName, 10, "categories[1]", ""},
		{`"integer"`, `"int"`, xrd.Refused, 13, "is none of", `"integer"`},
		{`priority: 1`, `format: "text"`, xrd.Refused, 15, "is none of", ""},
		{`name: "WHY", `, ``, xrd.BadAPI, 14, "printerColumns[1] has no name", ""},
		{`"WHY"`, `""`, xrd.Refused, 14, "printerColumns[1].name is empty", ""},
		{`".spec.replicas"`, `"spec.replicas"`, xrd.Refused, 13, "dot", `".spec.replicas"`},
		{`".spec.replicas"`, `".spec.replica"`, xrd.BlankColumn, 13, "no spec.replica", `".spec.replicas"`},
		{`".spec.replicas"`, `".spec.size"`, xrd.BlankColumn, 13, "its type is integer", `"string"`},
		{`'Ready')]`, `'Ready']`, xrd.BlankColumn, 14, "does not parse", ""},
		{`@.type`, `@.kind`, xrd.BlankColumn, 14, "no status.conditions[0].kind", ""},
		{`.labels.team`, `.team`, xrd.BlankColumn, 15, "no metadata.team", ""},
		{`ports[0].port`, `ports.port`, xrd.BlankColumn, 16, "needs an index", ""},
	} {
		t.Run(c.to, func(t *testing.T) {
			text := edited(t, module, c.from, c.to)
			_, problems := build(t, text)
			if len(problems) != 1 {
				t.Fatalf("want one problem, got %+v", problems)
			}
			p := problems[0]
			if p.Kind != c.kind || p.Place.Line != c.line || !strings.Contains(p.Message, c.says) || p.Remedy == "" || p.New != c.repair {
				t.Fatalf("want %s on line %d that says %q, with the repair %s; got %+v", c.kind, c.line, c.says, c.repair, p)
			}
			if p.New != "" {
				lines := strings.Split(text, "\n")
				lines[c.line-1] = edited(t, lines[c.line-1], p.Old, p.New)
				if _, problems := build(t, strings.Join(lines, "\n")); problems != nil {
					t.Errorf("after the repair: %+v", problems)
				}
			}
		})
	}
}

func TestPlacesStayOutOfDependencies(t *testing.T) {
	ctx := cuecontext.New()
	library := ctx.CompileString(`#Base: {plural: string, group: string, version: "v1", kind: "App"}, #Common: {ratio: float}`, cue.Filename("library.cue"))
	root := ctx.CompileString("#API: #Base & {\ngroup: \"a.b\"\nplural: \"Apps\"\n}\n#Spec: {\ncommon: #Common\n}", cue.Filename("api.cue"), cue.Scope(library))
	d, problems := definition.FromModule(root, func(file string) bool { return file == "api.cue" })
	var got []string
	for _, p := range append(problems, d.Validate()...) {
		got = append(got, string(p.Kind)+" "+p.Place.String())
	}
	if diff := cmp.Diff([]string{"xrd/drift api.cue:6:1", "xrd/names api.cue:3:9"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestYAML(t *testing.T) {
	api := contract.API{Group: "a.example.com", Version: "v1", Kind: "App", Plural: "apps", Scope: contract.ScopeCluster}
	got, err := xrd.New(api, &extv1.JSONSchemaProps{Type: "object", MaxProperties: new(int64(10_000_000))}, nil, xrd.Places{}).YAML()
	if err != nil {
		t.Fatal(err)
	}
	const want = `apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: apps.a.example.com
spec:
  group: a.example.com
  names:
    kind: App
    plural: apps
  scope: Cluster
  versions:
  - name: v1
    referenceable: true
    schema:
      openAPIV3Schema:
        properties:
          spec:
            maxProperties: 10000000
            type: object
        type: object
    served: true
`
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkFromModule(b *testing.B) {
	root := cuecontext.New().CompileString(module)
	for b.Loop() {
		definition.FromModule(root, func(string) bool { return true })
	}
}
