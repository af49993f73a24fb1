package worker

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/internal/cue/library"
	"github.com/cuegate/cuegate/internal/cue/usage"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/testing/functiontest"
	"github.com/cuegate/cuegate/internal/testing/testtree"
)

func load(t testing.TB, body string) *engine.Module {
	t.Helper()
	module, err := tryToLoad(t, body)
	if err != nil {
		t.Fatalf("%v\n%s", err, body)
	}
	return module
}

func tryToLoad(t testing.TB, body string) (*engine.Module, error) {
	dir := testtree.New(t, map[string]string{
		"cue.mod/module.cue": `module: "example.com/app@v0", language: version: "v0.16.0"`,
		"lib/lib.cue":        "package lib\nlet Shared = {in: _, out: in}\n#Pass: {in: _, out: in}\n#Let: Shared\n#Object: {kind: string, ...}\n#Up: {observed: _, out: *observed.status.count | 0}\n",
		"app.cue": `package app
import ("encoding/json", "list", "example.com/app/lib")
#Own: {in: _, out: (lib.#Pass & {"in": in}).out, next?: #Own}
#First: out.input.observedResources.a.spec
_imports: [json.Marshal(0), list.Concat([]), lib.#Pass.in != _|_]
out: {
	input: {spec: {...}, metadata: {...}, observedResources: [string]: {...}}
	let obs = input.observedResources
	_unused: obs
	resources: {}
` + body + "\n}",
	})
	return engine.Load(dir, engine.Options{})
}

func observedInput(t testing.TB) engine.Input {
	object := func(n int) (o engine.Object) {
		text := fmt.Sprintf(`{"kind": "K", "metadata": {"name": "n%d", "labels": {"a": "b"}, "managedFields": [{"manager": "m", "fields": {"f": {}}}]},
			"spec": {"a": {"a": {"a": 1, "b": [%[1]d]}, "b": {"c": 2}}, "b": [{"a": {"b": %[1]d}}, {"a": {"b": [3]}}]},
			"status": {"count": %[1]d, "conditions": [{"type": "Ready", "status": "True", "b": {"a": 1}}]}}`, n)
		if err := json.Unmarshal([]byte(text), &o); err != nil {
			t.Fatal(err)
		}
		return o
	}
	return engine.Input{Name: "demo", Spec: engine.Object{"key": "a", "b": engine.Object{"c": 2}}, Observed: map[string]engine.Object{"a": object(1), "b": object(2)}}
}

// trimmedInput returns the input with the observed objects that the function gives the module.
func trimmedInput(t testing.TB, module *engine.Module) engine.Input {
	in := observedInput(t)
	request := encode(t, in)
	if trimmed, ok := trim(request, module.ObservedShape); ok {
		request = trimmed
	}
	req := &fnv1.RunFunctionRequest{}
	if err := proto.Unmarshal(request, req); err != nil {
		t.Fatal(err)
	}
	for key, observed := range req.GetObserved().GetResources() {
		in.Observed[key] = observed.GetResource().AsMap()
	}
	return in
}

func encode(t testing.TB, in engine.Input) []byte {
	request, err := proto.Marshal(functiontest.Request(function.Input{Module: "example.com/app@v0.1.0"}, in))
	if err != nil {
		t.Fatal(err)
	}
	return request
}

// expectSame compares a render of the trimmed objects with one of the real ones. It reports whether they render.
func expectSame(t testing.TB, body string) bool {
	t.Helper()
	module, err := tryToLoad(t, body)
	if err != nil {
		return false
	}
	want, wantErr := module.Render(observedInput(t))
	got, err := module.Render(trimmedInput(t, module))
	if (err == nil) != (wantErr == nil) {
		t.Errorf("%s\ngot the error %v, want %v", body, err, wantErr)
	}
	if err != nil || wantErr != nil {
		return false
	}
	if diff := cmp.Diff([]any{want.Status, want.Resources}, []any{got.Status, got.Resources}); diff != "" {
		t.Errorf("%s\n%s", body, diff)
	}
	return true
}

func TestWhatIsNotReadIsLeftOut(t *testing.T) {
	for _, body := range []string{
		`status: v: obs.a.status.count`,
		`input: observedResources: [string]: lib.#Object, status: lib.#Object & {kind: obs.a.kind}`,
		`status: v: [for k, o in obs if o.status.conditions != _|_ for c in o.status.conditions {"\(k)\(c.type)"}]`,
		`status: v: (lib.#Up & {observed: obs.a}).out + (lib.#Up & {observed: obs[input.spec.key]}).out`,
		`status: v: [obs.a.metadata.labels, len(obs.a.metadata), obs.b.spec != _|_]`,
	} {
		if !expectSame(t, body) {
			t.Errorf("%s does not render", body)
		}
		if text := fmt.Sprint(trimmedInput(t, load(t, body)).Observed); strings.Contains(text, "manager") {
			t.Errorf("%s is given %s", body, text)
		}
	}
}

func TestDeclaredKindsStillSeeTheirReadiness(t *testing.T) {
	for _, rule := range []string{`condition: type: "Ready"`, `path: ".spec.a.b.c", equals: 2`} {
		body := `resources: a: object: {apiVersion: "example.com/v1", kind: "K"}
}
#Kinds: k: {group: "example.com", kind: "K", plural: "ks", version: "v1", readiness: {` + rule + `}`
		module := load(t, body)
		result, err := module.Render(trimmedInput(t, module))
		if err != nil || result.Resources["a"].Ready != engine.Ready {
			t.Errorf("%s: got %v, %v", rule, result, err)
		}
	}
}

// routes hand on the value X, or a part of it. N makes their names distinct.
var routes = []string{
	`(X).a`, `(X).b`, `(X)["a"]`, `(X)[input.spec.key]`, `(X)[0]`, `[X][0]`, `[0, X][1:][0]`, `{vN: X}.vN`, `{_hN: X}._hN`, `{#DN: X}.#DN`,
	`{let lN = X, vN: lN}.vN`, `{X}`, `{AN="a-b": X, vN: AN}.vN`, `{vN: VN={wN: X, yN: VN.wN}}.vN.yN`, `(*(X) | null)`, `(X & _)`,
	`(lib.#Pass & {in: X}).out`, `(lib.#Let & {in: X}).out`, `(#Own & {next: in: X}).next.out`, `((lib & _).#Pass & {in: X}).out`,
	`({pN: _, qN: pN} & {pN: X}).qN`, `[for kN, eN in X {eN}][0]`, `{for kN, eN in X {"\(kN)": eN}}`,
	`{[PN=string]: X, a: _}.a`, `{(input.spec.key): X}.a`, `[if true {X}][0]`, `[if true let lN = X {lN}][0]`, `list.Concat([[{_hN: X}]])[0]._hN`,
	`json.Unmarshal(json.Marshal(X))`, `and([X])`, `close({vN: X}).vN`, `([...{vN: X}] & [{}])[0].vN`,
}

// endings turn the value X into a result.
var endings = []string{
	`X`, `len(X)`, `X != _|_`, `(X).b != _|_`, `json.Marshal(X)`, `[for k, _ in X {k}]`, `(X & {a?: a?: int, ...}) != _|_`, `(X & close({a: _})) != _|_`,
	`(X & {[string]: {...}}) != _|_`, `(X & input.spec) != _|_`, `(X & obs.b.spec.a) != _|_`, `X == obs.b.spec.a.b`, `(X & matchN(1, [{a: b: [1], ...}])) != _|_`,
	`*(X).a.a.a | "none"`, `(X & [{a: b: 1}, ...]) != _|_`,
}

func generate(pick func(n int) int) string {
	expr := []string{"obs.a.spec", "obs.a.spec.a", "obs.a.spec.b", "obs", "#First"}[pick(5)]
	for i := range pick(4) {
		expr = strings.NewReplacer("X", expr, "N", strconv.Itoa(i)).Replace(routes[pick(len(routes))])
	}
	return "status: v: " + strings.ReplaceAll(endings[pick(len(endings))], "X", expr)
}

func TestTrimmingChangesNoRender(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const modules = 400
	rendered := 0
	for range modules {
		if expectSame(t, generate(random.IntN)) {
			rendered++
		}
	}
	if rendered < modules/2 {
		t.Errorf("only %d modules rendered", rendered)
	}
}

func FuzzTrimmingModules(f *testing.F) {
	f.Add(uint64(0))
	f.Fuzz(func(t *testing.T, seed uint64) { expectSame(t, generate(rand.New(rand.NewPCG(seed, 0)).IntN)) })
}

func TestEverydayModulesAreNotGivenManagedFields(t *testing.T) {
	withLibrary := testtree.New(t, map[string]string{
		"cue.mod/module.cue": `module: "example.com/app@v0", language: version: "v0.16.0"`,
		"app.cue": `package app
import ("cuegate.dev/contract", "cuegate.dev/ready")
out: contract.#Transform & ready.#Observe & {
	resources: deployment: ready.#Deployment & {object: {apiVersion: "apps/v1", kind: "Deployment"}}
}`,
	})
	if _, err := library.Install(withLibrary, false); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{"../../examples/webapp", withLibrary} {
		module, err := engine.Load(dir, engine.Options{})
		if err != nil {
			t.Fatal(err)
		}
		metadata := module.ObservedShape().Field("deployment").Field("metadata")
		if metadata.Field("generation") == nil || metadata.Field("managedFields") != nil {
			t.Errorf("of the metadata, %s is given %+v", dir, metadata)
		}
	}
}

func TestEqualValuesGetEqualStandIns(t *testing.T) {
	module := load(t, `status: v: obs.a.kind`)
	in := trimmedInput(t, module)
	part := func(key string, path ...string) string { return fieldpath.Text(in.Observed[key], path...) }
	if a := part("a", "status"); a == "" || a == part("b", "status") {
		t.Errorf("different statuses became %q and %q", a, part("b", "status"))
	}
	for range 20 { // the order of the keys on the wire is random
		if again := trimmedInput(t, module); !cmp.Equal(again.Observed, in.Observed) {
			t.Fatalf("the same objects became %v and %v", in.Observed, again.Observed)
		}
	}
}

// trimDamaged checks that trimming a damaged request neither panics nor breaks one that can be read.
func trimDamaged(t *testing.T, request []byte, shape *usage.Shape) {
	trimmed, ok := trim(request, func() *usage.Shape { return shape })
	if ok && proto.Unmarshal(request, &fnv1.RunFunctionRequest{}) == nil && proto.Unmarshal(trimmed, &fnv1.RunFunctionRequest{}) != nil {
		t.Errorf("%q became %q", request, trimmed)
	}
}

func TestTrimmingDamagedRequests(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	intact := encode(t, observedInput(t))
	shape := load(t, `status: v: obs.a.status.conditions[0].type`).ObservedShape()
	for range 2000 {
		request := slices.Clone(intact)
		request[random.IntN(len(request))] ^= 1 << random.IntN(8)
		trimDamaged(t, request, shape)
	}
}

func FuzzTrimmingRequests(f *testing.F) {
	f.Add(encode(f, observedInput(f)))
	shape := load(f, `status: v: obs.a.status.conditions[0].type`).ObservedShape()
	f.Fuzz(func(t *testing.T, request []byte) { trimDamaged(t, request, shape) })
}

func TestTrimmingKeepsWhatMessagesNeed(t *testing.T) {
	module := load(t, `events: A: message: "\(obs.a.spec.a.b.c): \(obs.c.status.error)"`)
	in := observedInput(t)
	in.Observed["login"] = engine.Object{"kind": "Secret", "data": engine.Object{"password": "cGxhbnRlZC1tYXJrZXI="}}
	in.Observed["c"] = engine.Object{"status": engine.Object{"error": "wrong planted-marker"}}
	trimmed, ok := trim(encode(t, in), module.ObservedShape)
	response, err := respond(module, trimmed)
	if !ok || err != nil || !strings.Contains(string(response), "2: wrong (hidden)") {
		t.Errorf("trimmed %v: got %q, %v", ok, response, err)
	}
}
