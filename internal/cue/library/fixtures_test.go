package library

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/parser"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/fixtures"
	"github.com/cuegate/cuegate/internal/data/source"
)

var update = flag.Bool("update", false, "write the goldens, and the example's copy of the library")

// secretValues are planted in the fixtures of the secret trait.
var secretValues = regexp.MustCompile(`planted-marker|cGxhbnRlZC1tYXJrZXI|31415926`)

// loadWith loads a transform in a new module that has a copy of the library.
func loadWith(t testing.TB, transform string) (*engine.Module, error) {
	t.Helper()
	t.Setenv("CUE_REGISTRY", "none")
	dir := t.TempDir()
	must(t, source.WriteFile(filepath.Join(dir, "cue.mod/module.cue"), []byte(`module: "example.com/m@v0", language: version: "v0.16.0"`)))
	must(t, source.WriteFile(filepath.Join(dir, "transform.cue"), []byte(transform)))
	_, err := Install(dir, false)
	must(t, err)
	return engine.Load(dir, engine.Options{})
}

func runTestdata(t *testing.T, name string) (refusals []string) {
	dir := filepath.Join("testdata", name)
	transform, err := os.ReadFile(filepath.Join(dir, "transform.cue"))
	must(t, err)
	m, err := loadWith(t, string(transform))
	must(t, err)
	return runFixtures(t, m, dir)
}

// runFixtures runs the fixtures below dir, and returns the text of each refusal.
func runFixtures(t *testing.T, m *engine.Module, dir string) (refusals []string) {
	paths, _, err := fixtures.Discover(dir)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no fixtures in %s: %v", dir, err)
	}
	for _, path := range paths {
		t.Run(fixtures.Name(path), func(t *testing.T) {
			c, err := fixtures.Read(path)
			must(t, err)
			outcome := c.Run(m, nil)
			if *update {
				_, _, err := outcome.WriteGoldens(true)
				must(t, err)
			}
			for _, fault := range outcome.Faults {
				t.Errorf("%s: %s", fault.Place, fault.Message)
			}
			for _, render := range outcome.Renders {
				switch {
				case render.Err == nil:
				case !c.ExpectsError():
					t.Error(render.Err)
				default:
					checkRefusal(t, render.Err)
					refusals = append(refusals, render.Err.Problems[0].Message)
				}
			}
		})
	}
	return refusals
}

// checkRefusal holds a refusal to one cause, deliberate unless CUE's closedness or types found it.
func checkRefusal(t *testing.T, err *engine.Error) {
	byCUE := regexp.MustCompile(`field not allowed|conflicting values`)
	if len(err.Problems) != 1 || !err.Problems[0].Deliberate && !err.Problems[0].Unfit && !byCUE.MatchString(err.Problems[0].Message) {
		t.Errorf("want one deliberate refusal, got: %v", err)
	}
	if at := err.Problems[0].Place; at.Line <= 1 {
		t.Errorf("the refusal has no line of the author's: %v", err)
	}
	if secretValues.MatchString(err.Wording()) {
		t.Errorf("CUE's own text quotes a secret: %s", err.Wording())
	}
}

func TestReadinessFixtures(t *testing.T) { runTestdata(t, "ready") }

func TestConnectionFixtures(t *testing.T) { runTestdata(t, "connection") }

func TestKindFixtures(t *testing.T) { runTestdata(t, "kinds") }

func TestTraitFixtures(t *testing.T) {
	refusals := runTestdata(t, "traits")
	if t.Failed() || strings.Contains(flag.Lookup("test.run").Value.String(), "/") {
		return
	}
	for _, c := range misuses {
		refusals = append(refusals, c.says)
	}
	for place, sentence := range sentences(t) {
		if !slices.ContainsFunc(refusals, sentence.MatchString) {
			t.Errorf("%s: no fixture shows the refusal %s", place, sentence)
		}
	}
}

// sentences returns, by place, a pattern for the text of each call of error in the library.
func sentences(t *testing.T) map[string]*regexp.Regexp {
	found, interpolation := map[string]*regexp.Regexp{}, "\uFFFC"
	for name, text := range files() {
		// TestKindFixtures shows the contract's one refusal.
		if strings.HasPrefix(name, "contract/") {
			continue
		}
		file, err := parser.ParseFile(name, text)
		must(t, err)
		ast.Walk(file, func(n ast.Node) bool {
			call, ok := n.(*ast.CallExpr)
			if !ok || fmt.Sprint(call.Fun) != "error" {
				return true
			}
			parts := call.Args
			if whole, ok := parts[0].(*ast.Interpolation); ok {
				parts = whole.Elts
			}
			var quoted []string
			for i := 0; i < len(parts); i += 2 {
				quoted = append(quoted, strings.TrimSuffix(parts[i].(*ast.BasicLit).Value, `\(`))
			}
			sentence, err := literal.Unquote(strings.ReplaceAll(strings.Join(quoted, interpolation), interpolation+")", interpolation))
			must(t, err)
			found[call.Pos().String()] = regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(sentence), interpolation, ".*"))
			return true
		}, nil)
	}
	return found
}

const ownLoop = `input: observedResources: {}, resources: {for key, entry in _web.resources {(key): entry}}`

// misuses are faults that only an author's own CUE can have, or whose place matters.
// The line to blame ends in "// here".
var misuses = map[string]struct {
	inputs, out, says string
	// unmeant is set where the search for inputs must report the failure.
	unmeant bool
}{
	"a bad value": {inputs: `
		traits: scaler: {
			maxReplicas: 3
			minReplicas: 0 // here
		}`, says: "minReplicas must be a whole number", unmeant: true},
	"a bad value from the spec": {inputs: `
		traits: ingress: rules: [{}]
		traits: ingress: tls: [{hosts: [
			"a.example.com",
			out.input.spec.text, // here
		]}]`, says: "a host must be a lower-case DNS name", unmeant: true},
	"a bad value under data": {inputs: `
		traits: configMaps: a: data: {
			x: len(out.input.spec.text) // here
		}`, says: "a value must be a string", unmeant: true},
	"inputs that disagree": {inputs: `
		traits: {
			configMaps: a: {}
			scaler: { // here
				minReplicas: 3
				maxReplicas: 2
			}
		}`, says: "minReplicas is 3, which is above maxReplicas, 2"},
	"a missing capability": {inputs: `
		traits: certificates: {
			tls: dnsNames: ["a.example.com"] // here
		}`, says: "input.environment.capabilities.issuerRef"},
	"a mount that clashes": {inputs: `
		traits: configMaps: {
			a: mountPath: "/etc/shop"
			b: mountPath: "/etc/shop" // here
			c: {}
		}`, says: `/etc/shop is where "a" is mounted already`},
	"a Secret with two owners": {inputs: `
		traits: secrets: {
			a: name: "shop-b"
			b: stringData: key: "value" // here
			c: {}
		}`, says: `the Secret "shop-b" has another owner`},
	"one path of several": {inputs: `
		traits: ingress: rules: [{paths: [
			{path: "/"},
			{path: "/b", port: 81}, // here
		]}]`, says: "the workload's Service has no port 81"},
	"a misspelt input": {inputs: `
		traits: scaler: {
			maxReplicas: 3
			enablePdb: true // here
		}`, says: "field not allowed", unmeant: true},
	"a misspelt input in a branch": {inputs: `
		if out.input.spec.text != "" {
			traits: scaler: {
				maxReplicas: 3
				enablePdb: true // here
			}
		}`, says: "field not allowed", unmeant: true},
	"a misspelt input in a branch, behind the author's own loop": {inputs: `
		if out.input.spec.text != "" {
			replica: 2
		}`, out: ownLoop, says: "there is no input called replica"},
	"an input that reads an absent field": {inputs: `
		traits: configMaps: a: {
			mountPath: out.input.spec.absent // here
		}`, says: "absent", unmeant: true},
	"a switch that reads an absent field, behind the author's own loop": {inputs: `
		traits: scaler: {
			maxReplicas: 3
			enablePDB: out.input.spec.absent // here
		}`, out: ownLoop, says: "absent", unmeant: true},
	"a trait that is an absent field": {inputs: `
		traits: {
			securityContext: out.input.spec.absent // here
		}`, says: "absent", unmeant: true},
	"a rejection behind the author's own loop": {inputs: `
		traits: {
			networkPolicy: {} // here
		}`, out: ownLoop, says: "needs ingress, egress or both"},
	"an oversize ConfigMap": {inputs: `
		traits: configMaps: {
			a: data: {x: 600Ki*"x", y: 600Ki*"y"} // here
		}`, says: "a ConfigMap holds at most 1 MiB"},
	"an oversize Secret": {inputs: `
		traits: secrets: {
			a: {stringData: x: 600Ki*"x", data: y: 200Ki*"AAAA"} // here
		}`, says: "a Secret holds at most 1 MiB"},
	"traits that observe nothing": {out: `resources: _web.resources`,
		says: "nothing could ever turn ready: declare `out: input: observedResources: {}` in the module"},
	"a rule that observes nothing": {out: `input: observedResources: {}, resources: {
			a: ready.#Exists & {object: {apiVersion: "v1", kind: "ConfigMap"}} // here
		}`, says: "this readiness rule is given no observed object: add `out: ready.#Observe` to the module", unmeant: true},
}

func TestAReadinessRuleMayBeInAHelper(t *testing.T) {
	m, err := loadWith(t, `package m
		import "cuegate.dev/ready"
		#Spec: {}
		_config: ready.#Exists & {object: {apiVersion: "v1", kind: "ConfigMap"}}
		#Widget: ready.#Condition & {object: {apiVersion: "example.com/v1", kind: "Widget"}}
		out: ready.#Observe & {
			input: spec: #Spec
			resources: {config: _config, widget: #Widget}
		}`)
	must(t, err)
	result, err := m.Render(engine.Input{Name: "shop", Observed: map[string]engine.Object{"config": {"kind": "ConfigMap"}}})
	must(t, err)
	if result.Resources["config"].Ready != engine.Ready || result.Resources["widget"].Ready != engine.NotReady {
		t.Errorf("got %+v", result.Resources)
	}
}

func TestRefusalsSurfaceOnTheAuthorsLine(t *testing.T) {
	for name, c := range misuses {
		t.Run(name, func(t *testing.T) {
			if c.out == "" {
				c.out = "input: observedResources: {}, resources: _web.resources"
			}
			transform := fmt.Sprintf(`package m
				import ("cuegate.dev/traits", "cuegate.dev/ready")
				_unused: ready.#Exists
				#Spec: {text: string, absent?: _}
				out: input: {spec: #Spec, metadata: {name: string | *"app", namespace?: string}, environment: {...}}
				out: {%s}
				_web: traits.#Workload & {
					input: out.input
					image: "example.com/shop:1"
					ports: http: 8080
					%s
				}`, c.out, c.inputs)
			m, err := loadWith(t, transform)
			if err == nil {
				_, err = m.Render(engine.Input{Name: "shop", Namespace: "team", Spec: engine.Object{"text": "Not A Host"}})
			}
			failure, ok := errors.AsType[*engine.Error](err)
			if !ok || !strings.Contains(failure.Problems[0].Message, c.says) {
				t.Fatalf("want a refusal that says %q, got %v", c.says, err)
			}
			if p := failure.Problems[0]; p.Deliberate == c.unmeant || strings.Contains(p.Message, "_refused") {
				t.Errorf("deliberate is %v: %s", p.Deliberate, p.Message)
			}
			before, _, marked := strings.Cut(transform, "// here")
			if !marked {
				before, _, _ = strings.Cut(transform, "_web:")
			}
			if at, line := failure.Problems[0].Place, strings.Count(before, "\n")+1; filepath.Base(at.File) != "transform.cue" || at.Line != line {
				t.Errorf("want line %d, got %v", line, failure)
			}
		})
	}
}
