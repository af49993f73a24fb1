package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/engine"
)

func fullInput() engine.Input {
	return engine.Input{
		Name: "demo",
		Metadata: object{
			"uid": "1234", "labels": object{"team": "shop"}, "generation": int64(3),
			"annotations": object{"note": "a", "kubectl.kubernetes.io/last-applied-configuration": "{}"},
		},
		Connections: map[string]map[string][]byte{"db": {"password": []byte("planted-Marker7"), "pin": []byte("713"), "blob": {0xff}}, "none": {}},
		Context:     object{"count": 2.0},
	}
}

func TestOptionalInputsAreFilledOnlyWhereDeclared(t *testing.T) {
	metadata := object{"name": "demo"}
	optional := load(t, echo+"out: input: {composite?: _, connectionDetails?: _, context?: _}")
	equal(t, render(t, optional, fullInput()).Status, object{"metadata": metadata})

	declared := load(t, echo+"out: input: {composite: _, connectionDetails: _, context: _}")
	equal(t, render(t, declared, fullInput()).Status, object{
		"metadata":          metadata,
		"composite":         object{"uid": "1234", "labels": object{"team": "shop", "crossplane.io/composite": "demo"}, "annotations": object{"note": "a"}},
		"connectionDetails": object{"db": object{"password": "planted-Marker7", "pin": "713", "blob": "/w=="}},
		"context":           object{"count": int64(2)},
	})
}

func TestEachXRHasAUIDOfItsOwn(t *testing.T) {
	m := load(t, "out: {input: {composite: _, ...}, resources: {}, status: uid: input.composite.uid}")
	uid := func(namespace string) any {
		return render(t, m, engine.Input{Name: "demo", Namespace: namespace}).Status["uid"]
	}
	equal(t, uid("a"), uid("a"))
	if uid("a") == uid("b") {
		t.Errorf("both have %v", uid("a"))
	}
}

func TestConditionsAndEvents(t *testing.T) {
	result := render(t, load(t, `out: {
	input: _
	resources: {}
	conditions: {B: {status: false, reason: "Waiting", message: "2 of 3"}, A: {status: "Unknown", reason: "New"}}
	events: {Old: {type: "Warning", message: "use size"}, Made: message: "made"}
}`), engine.Input{})
	equal(t, result.Conditions, []engine.Condition{{Type: "A", Status: "Unknown", Reason: "New"}, {Type: "B", Status: "False", Reason: "Waiting", Message: "2 of 3"}})
	equal(t, result.Events, []engine.Event{{Type: "Normal", Reason: "Made", Message: "made"}, {Type: "Warning", Reason: "Old", Message: "use size"}})
}

func TestMalformedConditionsAndEvents(t *testing.T) {
	for output, want := range map[string]string{
		`conditions: Synced: {status: true, reason: "A"}`:         "conditions.Synced is reserved",
		`conditions: A: {status: "true", reason: "A"}`:            "needs a status",
		`conditions: A: {status: [], reason: "A"}`:                "needs a status",
		`conditions: A: status: true`:                             "needs a reason",
		`conditions: A: {status: true, reason: "A", mesage: "m"}`: `did you mean "message"`,
		`conditions: "": {status: true, reason: "A"}`:             "empty key",
		`conditions: [{type: "A"}]`:                               "must be a struct",
		`events: A: {type: "Fatal", message: "m"}`:                "must be Normal or Warning",
		`events: A: "m"`:     "expected a mapping",
		`events: A: {}`:      "needs a message",
		`context: a: string`: "incomplete value",
	} {
		_, err := load(t, "out: {input: _, resources: {}}\nout: "+output).Render(engine.Input{})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "app.cue:3:") {
			t.Errorf("%s: got %v, want %q on line 3", output, err, want)
		}
	}
}

func TestConnectionDetailsStaySecret(t *testing.T) {
	const module = `import ("encoding/base64", "strings")
_imports: [base64.Encode(null, ""), strings.ToUpper("")]
let D = out.input.connectionDetails.db
out: {input: {connectionDetails: _, ...}, resources: {}}
out: `
	for _, output := range []string{
		`events: A: message: "it is \(D.password)"`,
		`events: A: message: "it is \(D.pin)"`,
		`events: A: message: "it is \(base64.Encode(null, D.password))"`,
		`events: A: message: "it is \(strings.SliceRunes(D.password, 0, 5))"`,
		`events: (D.password): message: "m"`,
		`conditions: A: {status: true, reason: D.password}`,
		`conditions: (D.password): {status: true, reason: "A"}`,
		`conditions: (D.password): status: true`,
		`conditions: A: {status: true, reason: "A", (D.password): 1}`,
		`conditions: A: {status: true, reason: "A", message: strings.ToUpper(D.password)}`,
		`status: a: D.password & "other"`,
		`{if D.pin != _|_ {status: a: error("it is \(D.pin)")}}`,
	} {
		result, err := load(t, module+output).Render(fullInput())
		shown := fmt.Sprint(err)
		if err == nil {
			shown = fmt.Sprint(result.Conditions, result.Events)
		}
		for _, secret := range []string{"plant", "marker", "713", "cgxhbnrl"} {
			if strings.Contains(strings.ToLower(shown), secret) || !strings.Contains(shown, "(hidden)") {
				t.Errorf("%s shows %s", output, shown)
				break
			}
		}
	}
}

func TestAMessageMayQuoteWhatIsNoSecret(t *testing.T) {
	in := fullInput()
	in.Environment = object{"region": "eu-west-1"}
	in.Observed = map[string]object{"db": {"status": object{"state": "backing-up", "error": "cannot log in with planted-Marker7"}}}
	result := render(t, load(t, `out: {
	input: {connectionDetails: _, observedResources: _, environment: _, ...}
	resources: {}
	let Status = input.observedResources.db.status
	if input.connectionDetails.db.password != _|_ {
		events: A: message: "\(Status.state) in \(input.environment.region): \(Status.error)"
	}
}`), in)
	equal(t, result.Events[0].Message, "backing-up in eu-west-1: cannot log in with (hidden)")
}

func TestASecondCallIsGivenTheContextOfTheFirst(t *testing.T) {
	m := load(t, `out: {
	input: {context: {...}, ...}
	requirements: a: {apiVersion: "v1", kind: "Node", matchName: "a"}
	resources: {}
	context: calls: (*input.context.calls | 0) + 1
}`)
	result, _, err := m.Reconcile(engine.Input{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, result.Context, object{"calls": int64(2)})
}
