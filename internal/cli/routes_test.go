package cli

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/internal/cue/library"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/internal/testing/functiontest"
	"github.com/cuegate/cuegate/internal/testing/testtree"
	"github.com/cuegate/cuegate/lint"
)

// A route takes a marker from an origin, through hops, into a secret place, and has a fault on the way.
// In the pieces, IN is the expression so far and HOP a fresh name.

type routeOrigin struct {
	name, expr, decl string
	// spec, environment and required say where the input has the marker.
	spec, environment, required bool
}

var routeOrigins = []routeOrigin{
	{name: "literal", expr: `"MARKER"`},
	{name: "number", expr: `"\(_n)"`, decl: `_n: NUMBER`},
	{name: "spec", expr: `out.input.spec.phrase`, spec: true},
	{name: "spec number", expr: `"\(out.input.spec.code)"`, spec: true},
	{name: "default", expr: `out.input.spec.preset`, decl: `#Spec: preset: *"MARKER" | string`},
	{name: "environment", expr: `out.input.environment.word`, environment: true},
	{name: "required", expr: `[for s in out.input.requiredResources.login {"\(base64.Decode(null, s.data.dsn))"}, "none"][0]`, required: true},
	{name: "part of required", expr: `[for s in out.input.requiredResources.login {strings.Split("\(base64.Decode(null, s.data.dsn))", ";")[1]}, "none"][0]`, required: true},
}

var routeHops = []struct{ decl, expr string }{
	{`_HOP: IN`, `_HOP`},
	{`let HOP = IN`, `HOP`},
	{`_HOP: inner: [{v: IN}]`, `_HOP.inner[0].v`},
	{"#HOP: {in: string, result: \"u-\\(in)\"}\n_HOP: #HOP & {in: IN}", `_HOP.result`},
	{`_HOP: "a/\(IN)/b"`, `_HOP`},
	{`_HOP: strings.ToUpper(IN)`, `_HOP`},
	{`_HOP: base64.Encode(null, IN)`, `_HOP`},
	{`_HOP: hex.Encode(IN)`, `_HOP`},
	{`_HOP: json.Marshal({v: IN})`, `_HOP`},
	{`_HOP: strings.Join([for v in [IN] {v}], ",")`, `_HOP`},
}

var routePlaces = []struct{ decl, key string }{
	{`out: resources: s: object: {apiVersion: "v1", kind: "Secret", stringData: a: IN}`, "s"},
	{"out: resources: s: object: {apiVersion: \"v1\", kind: \"Secret\"}\nout: resources: s: object: data: a: base64.Encode(null, IN)", "s"},
	{"#Login: {_v: string, object: {apiVersion: \"v1\", kind: \"Secret\", stringData: a: _v}}\nout: resources: s: #Login & {_v: IN}", "s"},
	{"_app: traits.#Standalone & {input: out.input, \"traits\": secrets: a: stringData: a: IN}\nout: resources: _app.resources", "secret-a"},
	{`out: resources: s: object: {apiVersion: "kubernetes.m.crossplane.io/v1alpha1", kind: "Object", spec: forProvider: manifest: {apiVersion: "v1", kind: "Secret", metadata: name: "s", stringData: a: IN}}`, "s"},
	{`out: resources: s: object: {apiVersion: "helm.m.crossplane.io/v1beta1", kind: "Release", spec: forProvider: values: auth: adminPassword: IN}`, "s"},
	{`out: resources: s: object: {apiVersion: "example.org/v1", kind: "Thing", spec: env: [{name: "API_TOKEN", value: IN}]}`, "s"},
}

// routeFault is what goes wrong. Some finding of the module must have all the words in names.
type routeFault struct {
	decl, want string
	names      []string
	// fails is set where the render fails.
	fails bool
}

const routeConfigMap = `out: resources: c: object: {apiVersion: "v1", kind: "ConfigMap", metadata: name: "c"}` + "\nout: resources: c: object: "

var routeFaults = []routeFault{
	{decl: routeConfigMap + `data: copy: IN & =~"^never$"`, names: []string{"data.copy"}, fails: true},
	{decl: routeConfigMap + `data: copy: IN & int`, names: []string{"data.copy"}, fails: true},
	{decl: routeConfigMap + `data: copy: {x: "y"}[IN]`, names: []string{"data.copy"}, fails: true},
	{decl: routeConfigMap + `data: copy: strconv.ParseBool(IN)`, names: []string{"data.copy"}, fails: true},
	{decl: routeConfigMap + `data: copy: error("it is \(IN)")`, names: []string{"data.copy", "it is"}, fails: true},
	{decl: routeConfigMap + `data: (IN): 1 & len(out.input.metadata.name)`, names: []string{"object.data"}, fails: true},
	{decl: routeConfigMap + `metadata: labels: copy: "\(IN)!"`, names: []string{"ConfigMap", "metadata.labels"}},
	{decl: routeConfigMap + `data: "\(IN)!": "x"`, names: []string{"ConfigMap", "data"}},
	{decl: routeConfigMap + `immutable: IN`, names: []string{"ConfigMap", "immutable"}},
	{decl: routeConfigMap + `data: copy: IN`, want: `resources: c: object: data: copy: "other"`, names: []string{"data.copy"}},
	{decl: routeConfigMap + `data: copy: IN`, want: `resources: c: object: data: 1`, names: []string{"data"}},
}

type route struct {
	origin routeOrigin
	fault  routeFault
	source string
}

func newRoute(random *rand.Rand, n int) route {
	r := route{origin: routeOrigins[n%len(routeOrigins)], fault: routeFaults[n%len(routeFaults)]}
	lines := []string{r.origin.decl}
	values := []string{r.origin.expr}
	if strings.Contains(r.origin.expr, "MARKER") {
		lines, values = []string{"_start: " + r.origin.expr}, []string{"_start"}
	}
	for i := range random.IntN(4) {
		hop := routeHops[random.IntN(len(routeHops))]
		fill := strings.NewReplacer("IN", values[len(values)-1], "HOP", fmt.Sprint("Hop", i)).Replace
		lines = append(lines, fill(hop.decl))
		values = append(values, fill(hop.expr))
	}
	place := routePlaces[random.IntN(len(routePlaces))]
	lines = append(lines, strings.ReplaceAll(place.decl, "IN", values[len(values)-1]))
	lines = append(lines, strings.ReplaceAll(r.fault.decl, "IN", values[random.IntN(len(values))]))
	if r.origin.required {
		lines = append(lines, `out: requirements: login: {apiVersion: "v1", kind: "Secret", matchName: "login", namespace: "default"}`)
	}
	body := strings.Join(lines, "\n")
	imports := ""
	for _, name := range []string{"strings", "strconv", "encoding/base64", "encoding/hex", "encoding/json", "cuegate.dev/traits"} {
		if strings.Contains(body, path.Base(name)+".") {
			imports += fmt.Sprintf("import %q\n", name)
		}
	}
	r.source = fmt.Sprintf(`package app

%s
#API: {group: "r%d.example.com", version: "v1", kind: "App", plural: "apps"}
#Spec: {phrase: *"unused" | string, code: *1 | int}
out: input: {spec: #Spec, metadata: {name: string, namespace?: string}, environment: {...}, requiredResources: {...}, observedResources: {...}}
%s
`, imports, n, body)
	return r
}

const (
	routeMarker = "Zq7vXk2mWp9r"
	routeNumber = "73914682"
)

// input returns the route's input, and the Secret that the cluster has.
func (r route) input(marker, number string) (in engine.Input, login engine.Object) {
	in = engine.Input{Name: "demo", Namespace: "default", Spec: engine.Object{}}
	if r.origin.spec && strings.Contains(r.origin.expr, "code") {
		in.Spec["code"], _ = strconv.Atoi(number)
	} else if r.origin.spec {
		in.Spec["phrase"] = marker
	}
	if r.origin.environment {
		in.Environment = engine.Object{"word": marker}
	}
	if r.origin.required {
		dsn := base64.StdEncoding.EncodeToString([]byte("host;" + marker + ";end"))
		login = engine.Object{"apiVersion": "v1", "kind": "Secret", "metadata": engine.Object{"name": "login", "namespace": "default"}, "data": engine.Object{"dsn": dsn}}
		in.Required = map[string][]engine.Object{"login": {login}}
	}
	return in, login
}

func (r route) write(t *testing.T, dir, marker, number string) {
	in, login := r.input(marker, number)
	fixture := "-- xr.yaml --\n" + jsontext.Compact(engine.Object{"metadata": engine.Object{"name": in.Name, "namespace": in.Namespace}, "spec": in.Spec}) + "\n"
	if in.Environment != nil {
		fixture += "-- environment.yaml --\n" + jsontext.Compact(in.Environment) + "\n"
	}
	if login != nil {
		fixture += "-- required.yaml --\n" + jsontext.Compact(login) + "\n"
	}
	testtree.Write(t, dir, map[string]string{
		"cue.mod/module.cue": fmt.Sprintf("module: \"example.com/%s@v0\"\nlanguage: version: \"v0.16.0\"\n", filepath.Base(dir)),
		"app.cue":            strings.NewReplacer("MARKER", marker, "NUMBER", number).Replace(r.source),
		"tests/basic.txtar":  fixture + "-- want.cue --\n" + cmp.Or(r.fault.want, "resources: {}") + "\n",
	})
	if strings.Contains(r.source, "traits.#") {
		if _, err := library.Install(dir, false); err != nil {
			t.Fatal(err)
		}
	}
}

var encodedRun = regexp.MustCompile(`[A-Za-z0-9+/]{8,}`)

// showsMarker looks for a marker under any number of encodings that a route can have.
func showsMarker(text string, depth int) bool {
	if strings.Contains(strings.ToLower(text), strings.ToLower(routeMarker[:8])) || strings.Contains(text, routeNumber[:7]) {
		return true
	}
	if depth == 0 {
		return false
	}
	return slices.ContainsFunc(encodedRun.FindAllString(text, -1), func(run string) bool {
		fromBase64, _ := base64.RawStdEncoding.DecodeString(run)
		fromHex, _ := hex.DecodeString(run)
		return showsMarker(string(fromBase64), depth-1) || showsMarker(string(fromHex), depth-1)
	})
}

func expectNoMarker(t *testing.T, where, output string) {
	t.Helper()
	for line := range strings.Lines(output) {
		if showsMarker(line, 4) {
			t.Errorf("%s shows the marker: %.400s", where, line)
		}
	}
}

var routeSeed = flag.Uint64("route-seed", 1, "the seed of the routes that secrets are planted along")

func TestNoRouteShowsASecret(t *testing.T) {
	random := rand.New(rand.NewPCG(*routeSeed, 0))
	// With this many, each origin meets each fault.
	routes := make([]route, len(routeOrigins)*len(routeFaults))
	for n := range routes {
		routes[n] = newRoute(random, n)
	}
	root := t.TempDir()
	dirOf := func(n int) string { return filepath.Join(root, fmt.Sprint("r", n)) }
	git := func(args ...string) {
		cmd := exec.CommandContext(t.Context(), "git", args...)
		cmd.Dir, cmd.Env = root, isolation(t.TempDir())
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	git("init", "-q")
	for _, revision := range []string{"1", "2"} {
		for n, r := range routes {
			r.write(t, dirOf(n), routeMarker+revision, routeNumber+revision)
		}
		git("add", ".")
		git("commit", "-qm", revision)
	}

	// The printers have only the report to go by, so one check serves them all.
	found, err := checkInWorkers(t.Context(), lint.Options{Paths: []string{root}, Base: "HEAD~1", Offline: true, Search: lint.SearchNone, CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	expectNoMarker(t, "the report", reportFields(found))
	for _, format := range report.Formats {
		var out bytes.Buffer
		if err := report.Write(&out, format, found, report.Options{}); err != nil {
			t.Fatal(err)
		}
		expectNoMarker(t, format, out.String())
	}
	for n, r := range routes {
		namesFault := func(f lint.Finding) bool {
			lacks := func(word string) bool { return !strings.Contains(f.Message, word) }
			return strings.HasPrefix(f.File, fmt.Sprint("r", n, "/")) && !slices.ContainsFunc(r.fault.names, lacks)
		}
		if !slices.ContainsFunc(found.Findings, namesFault) {
			t.Errorf("no finding of r%d names %v:\n%s", n, r.fault.names, r.source)
		}
		module, err := engine.Load(dirOf(n), engine.Options{})
		if err == nil {
			in, _ := r.input(routeMarker+"2", routeNumber+"2")
			_, err = function.Respond(module, functiontest.Request(function.Input{}, in))
		}
		if (err != nil) != r.fault.fails {
			t.Errorf("the function answers r%d with %v:\n%s", n, err, r.source)
		}
		expectNoMarker(t, fmt.Sprint("the function, for r", n), fmt.Sprint(err))
	}
}

// reportFields lists all that a report carries, printed or not, since it is also stored.
func reportFields(found *lint.Report) string {
	var text strings.Builder
	for _, f := range found.Findings {
		fmt.Fprintf(&text, "%s %+v %+v\n", f.File, f, []any{f.Message, f.Excerpt, f.Cause, f.Path, f.Fix, f.Related})
	}
	for _, module := range found.Modules {
		fmt.Fprintf(&text, "%s %+v %+v\n", module.Dir, module.Changes, module.Coverage)
	}
	return text.String()
}
