package engine_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/testing/testtree"
)

type object = engine.Object

const moduleFile = "module: \"example.com/app@v0\"\nlanguage: version: \"v0.16.0\"\n"

func write(t testing.TB, files map[string]string) string {
	t.Helper()
	t.Setenv("CUE_REGISTRY", "none")
	return testtree.New(t, files)
}

// load builds a package whose text starts on line 2.
func load(t testing.TB, text string) *engine.Module {
	t.Helper()
	m, err := engine.Load(write(t, map[string]string{"cue.mod/module.cue": moduleFile, "app.cue": "package app\n" + text}), engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func render(t testing.TB, m *engine.Module, in engine.Input) *engine.Result {
	t.Helper()
	result, err := m.Render(in)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

const echo = "out: {input: {...}, resources: {}, status: input}\n"

func TestInputIsProjected(t *testing.T) {
	in := engine.Input{
		Name: "demo", Namespace: "shop", Environment: object{"tier": "prod"}, Observed: map[string]object{"a": {"kind": "A"}},
		Spec: object{"size": "s", "crossplane": object{}, "compositionRef": object{}, "resourceRefs": []any{}, "nested": object{"crossplane": true}},
	}
	equal(t, render(t, load(t, echo), in).Status, object{
		"metadata": object{"name": "demo", "namespace": "shop"}, "environment": object{"tier": "prod"},
		"spec": object{"size": "s", "nested": object{"crossplane": true}},
	})
	if len(in.Spec) != 5 {
		t.Error("the render changed its input")
	}
}

func TestObservedResourcesAreOptIn(t *testing.T) {
	seen := map[string]object{"a": {"kind": "A"}}
	optional := load(t, echo+"out: input: observedResources?: {...}")
	equal(t, render(t, optional, engine.Input{Observed: seen}).Status["observedResources"], nil)
	regular := load(t, echo+"out: input: observedResources: [string]: {...}")
	equal(t, render(t, regular, engine.Input{Observed: seen}).Status["observedResources"], object{"a": object{"kind": "A"}})
	equal(t, render(t, regular, engine.Input{}).Status["observedResources"], object{})
}

// Every number reaches a function as a double.
func TestWholeNumbersAreIntegersOnEveryChannel(t *testing.T) {
	m := load(t, `out: {
	input: {spec: n: int, environment: n: int, observedResources: [string]: n: int, requiredResources: r: [...{n: int}]}
	resources: {}
	status: text: "\(input.spec.n) \(input.environment.n) \(input.observedResources.o.n) \(input.requiredResources.r[0].n) \(input.spec.half)"
}`)
	three := object{"n": 3.0}
	in := engine.Input{Spec: object{"n": 3.0, "half": 0.5}, Environment: three, Observed: map[string]object{"o": three}, Required: map[string][]object{"r": {three}}}
	equal(t, render(t, m, in).Status["text"], "3 3 3 3 0.5")
}

func TestInputReachesReferencesFromTheRoot(t *testing.T) {
	m := load(t, `_name: out.input.metadata.name
out: {input: metadata: name: *"app" | string, resources: {}, status: {name: _name, keys: [for k, _ in input.spec {k}], text: input.spec.b}}`)
	status := render(t, m, engine.Input{Name: "real", Spec: object{"c": "", "b": "\ufeff", "a": ""}}).Status
	equal(t, status, object{"name": "real", "keys": []any{"a", "b", "c"}, "text": "\ufeff"})
}

func TestHintsAndValues(t *testing.T) {
	result := render(t, load(t, `out: resources: {
	a: {ready: "Ready", object: {bytes: 'hi', whole: 4 / 2, half: 1 / 2, unit: 1Ki, none: null, _hidden: 1, maybe?: int}}
	b: {ready: "NotReady", object: {}}
	c: object: {}
}`), engine.Input{})
	equal(t, result.Resources, map[string]engine.Resource{
		"a": {Ready: engine.Ready, Object: object{"bytes": "aGk=", "whole": int64(2), "half": 0.5, "unit": int64(1024), "none": nil}},
		"b": {Ready: engine.NotReady, Object: object{}}, "c": {Ready: engine.Unspecified, Object: object{}},
	})
	equal(t, result.Status, object(nil))
}

func TestReconcileSelects(t *testing.T) {
	m := load(t, `out: {
	input: {...}
	requirements: [string]: {apiVersion: "v1", kind: "ConfigMap"}
	requirements: {named: {matchName: "a", namespace: "y"}, labelled: matchLabels: team: "t", none: matchName: "z"}
	resources: {}
	status: {for name, found in input.requiredResources {(name): [for o in found {o.metadata.namespace + "/" + o.metadata.name}]}}
}`)
	item := func(kind, namespace, name, team string) object {
		return object{"apiVersion": "v1", "kind": kind, "metadata": object{"namespace": namespace, "name": name, "labels": object{"team": team}}}
	}
	cluster := []object{item("ConfigMap", "y", "a", "t"), item("ConfigMap", "x", "b", "t"), item("ConfigMap", "x", "a", "u"), item("Secret", "y", "a", "t")}
	result, _, err := m.Reconcile(engine.Input{}, cluster)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, result.Status, object{"named": []any{"y/a"}, "labelled": []any{"x/b", "y/a"}, "none": []any{}})
	equal(t, render(t, m, engine.Input{}).Status, object{"named": []any{}, "labelled": []any{}, "none": []any{}})
}

func TestRendersInParallel(t *testing.T) {
	m := load(t, `out: {input: metadata: name: string, resources: a: object: name: "\(input.metadata.name)-a"}`)
	var group sync.WaitGroup
	for i := range 50 {
		group.Go(func() {
			result, err := m.Render(engine.Input{Name: fmt.Sprint(i)})
			if err != nil || result.Resources["a"].Object["name"] != fmt.Sprint(i, "-a") {
				t.Errorf("render %d: %v, %v", i, result, err)
			}
		})
	}
	group.Wait()
}

func TestErrorsHideValues(t *testing.T) {
	const marker = "swordfish"
	secret := object{"kind": "Secret", "data": object{"password": "c3dvcmRmaXNo"}}
	in := engine.Input{
		Spec:     object{"password": marker},
		Observed: map[string]object{"a": {"kind": "Database", "status": object{"dsn": marker}}}, Required: map[string][]object{"s": {secret}},
	}
	for _, entry := range []string{
		`object: {kind: "Secret", stringData: p: input.spec.password & "other"}`,
		`object: {kind: "Secret", data: p: input.spec.password & =~"^[0-9]+$"}`,
		`object: {kind: "Secret", stringData: p: strconv.Atoi(input.spec.password)}`,
		`object: {kind: "Secret", stringData: p: {a: "b"}[input.spec.password]}`,
		`object: {kind: "Secret", stringData: {p: input.spec.password} & int}`,
		`object: spec: dsn: input.observedResources.a.status.dsn & int`,
		`object: spec: dsn: {a: "b"}[input.observedResources.a.status.dsn]`,
		`object: spec: all: input.observedResources.a & string`,
		`object: spec: p: "\(base64.Decode(null, input.requiredResources.s[0].data.password))" & "other"`,
		`object: spec: p: error("refused \(input.requiredResources.s[0].data.password)")`,
	} {
		m := load(t, `import ("encoding/base64", "strconv")
_used: [base64.Encode(null, ""), strconv.Quote("")]
out: {input: {spec: {...}, observedResources: {...}, ...}, resources: {if input.spec.password != _|_ {x: `+entry+`}}}`)
		_, err := m.Render(in)
		if err == nil || strings.Contains(err.Error(), marker) || strings.Contains(err.Error(), "c3dvcmRmaXNo") {
			t.Errorf("%s: %v", entry, err)
		}
	}
}

func TestOversizedFileIsNamed(t *testing.T) {
	dir := write(t, map[string]string{"cue.mod/module.cue": moduleFile, "app.cue": "package app\n", "big.cue": "package app\n" + strings.Repeat(" ", source.MaxFileSize)})
	if _, err := engine.Load(dir, engine.Options{}); err == nil || !strings.HasPrefix(err.Error(), "big.cue:1: the file is larger than the limit of 32 MiB") {
		t.Errorf("got %v", err)
	}
}

type explosive struct{}

func (explosive) MarshalJSON() ([]byte, error) { panic("swordfish") }

func TestPanicFailsOneRender(t *testing.T) {
	m := load(t, echo)
	_, err := m.Render(engine.Input{Spec: object{"a": explosive{}}})
	if failure, ok := errors.AsType[*engine.Error](err); !ok || !strings.Contains(failure.Error(), "app.cue:1: CUE crashed") || strings.Contains(failure.Error(), "swordfish") {
		t.Errorf("got %v", err)
	}
	render(t, m, engine.Input{})
}
