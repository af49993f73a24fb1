package composition

import (
	"context"
	"net"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer/composition/external"
	"github.com/cuegate/cuegate/internal/worker/container"
)

type (
	request  = fnv1.RunFunctionRequest
	response = fnv1.RunFunctionResponse
)

type server struct {
	fnv1.UnimplementedFunctionRunnerServiceServer
	answer func(*request, *response)
}

// RunFunction hands on the desired state and the context, as the SDKs do.
func (s server) RunFunction(_ context.Context, in *request) (*response, error) {
	out := &response{Desired: in.GetDesired(), Context: in.GetContext()}
	if out.Desired.Resources == nil {
		out.Desired.Resources = map[string]*fnv1.Resource{}
	}
	s.answer(in, out)
	return out, nil
}

// withFunction returns a pipeline in which the function "mine" is served on loopback, until stop is called.
func withFunction(t *testing.T, answer func(*request, *response), steps ...string) (s subject, stop func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	running := grpc.NewServer()
	fnv1.RegisterFunctionRunnerServiceServer(running, server{answer: answer})
	go func() { _ = running.Serve(listener) }()
	stop = func() {
		running.Stop()
		_ = listener.Close()
	}
	t.Cleanup(stop)
	return parse(t, "composition.yaml", pipelineText(steps...), Surroundings{
		Scope:     namespaced,
		Functions: map[string]Function{"mine": {Function: external.Function{Package: "example.com/mine:v1", Development: listener.Addr().String()}}},
		Access:    &external.Access{Call: container.NewHost(t.Context(), nil, container.Options{Timeout: time.Minute}).Call},
	}), stop
}

func resourceOf(t *testing.T, text string) *fnv1.Resource {
	body, err := structpb.NewStruct(object(t, text))
	if err != nil {
		t.Error(err)
	}
	return &fnv1.Resource{Resource: body}
}

func failWith(message string) func(*request, *response) {
	return func(_ *request, out *response) {
		out.Results = []*fnv1.Result{{Severity: fnv1.Severity_SEVERITY_FATAL, Message: message}}
	}
}

var kclStep = stepText("own", "mine", `source: |
  # "bucket" is named below
  assert oxr.spec.size != "huge", "huge is not on offer"
  _a = {kind = "Bucket", labels.role = "bucket"
    annotations: {"krm.kcl.dev/composition-resource-name" = "bucket"}}
  _b = {kind = "Queue"}`)

func TestAFieldIsPlacedOnTheStepThatLastChangedIt(t *testing.T) {
	s, _ := withFunction(t, func(_ *request, out *response) {
		out.Desired.Resources["thing"] = resourceOf(t, `{apiVersion: example.org/v1, kind: Thing, spec: {kept: 1, changed: 3, added: {a: 4}}}`)
		out.Desired.Resources["bucket"] = resourceOf(t, `{apiVersion: example.org/v1, kind: Bucket}`)
		out.Desired.Resources["queue-1"] = resourceOf(t, `{apiVersion: example.org/v1, kind: Queue}`)
		delete(out.Desired.Resources, "dropped")
	}, templateStep("first", thing+"spec:\n  kept: 1\n  changed: 2\n  removed: 2\n"+strings.Replace(thing, ": thing", ": dropped", 1)), kclStep)

	result := s.succeed(s.input(`{}`))
	if _, kept := result.Resources["dropped"]; kept || len(result.Gaps)+len(s.SkippedSteps()) > 0 {
		t.Errorf("the result is %+v", result)
	}
	wantJSON(t, specOfThing(result), `{"added":{"a":4},"changed":3,"kept":1}`)
	s.wantLine(result.Place(inThing("spec.kept")), "kept: 1")
	s.wantLine(result.Place(inThing("spec.absent")), "spec:")
	for _, field := range []string{"spec.changed", "spec.removed", "spec.added.a", "spec.added.absent"} {
		s.wantLine(result.Place(inThing(field)), "name: mine")
	}
	s.wantLine(result.Place(fieldpath.New("resources", "bucket", "object", "spec")), "composition-resource-name")
	s.wantLine(result.Place(fieldpath.New("resources", "queue-1", "object", "spec")), `"Queue"`)
	wantJSON(t, s.Reading().Hints().Of("size").Texts, `["huge"]`)
}

func TestARealFunctionIsGivenWhatItRequires(t *testing.T) {
	s, _ := withFunction(t, func(in *request, out *response) {
		selector := &fnv1.ResourceSelector{ApiVersion: "v1", Kind: "ConfigMap", Match: &fnv1.ResourceSelector_MatchName{MatchName: "site"}}
		out.Requirements = &fnv1.Requirements{Resources: map[string]*fnv1.ResourceSelector{"site": selector}}
		for _, item := range in.GetRequiredResources()["site"].GetItems() {
			out.Desired.Resources["thing"] = item
		}
	}, kclStep)

	result := s.succeed(s.input(`{}`), object(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: site}, spec: found}`))
	if specOfThing(result) != "found" || result.IsPartial() {
		t.Errorf("the result is %+v", result)
	}
	if result := s.succeed(s.input(`{}`)); !result.IsPartial() || len(result.Gaps) != 1 {
		t.Errorf("without the object, the result is %+v", result)
	}
}

func TestAFatalResult(t *testing.T) {
	for message, wantLine := range map[string]string{
		"EvaluationError: huge is not on offer":                                         "assert",
		`3 | assert oxr.spec.size != "huge", "huge is not on offer" ^ oxr is undefined`: "name: mine",
		"index out of range": "name: mine",
	} {
		s, _ := withFunction(t, failWith(message), kclStep)
		problem := s.fail(s.input(`{}`))
		s.wantLine(problem.Place, wantLine)
		if problem.Deliberate != (wantLine == "assert") || !strings.HasSuffix(problem.Message, message) {
			t.Errorf("%s: got %+v", message, problem)
		}
	}
}

func TestAFunctionIsNotBlamedForWhatAnEarlierStepMayHaveLeftOut(t *testing.T) {
	s, _ := withFunction(t, failWith("the context has no region"), stepText("before", "other", ""), kclStep)
	if result := s.succeed(s.input(`{}`)); len(result.Gaps) != 2 || !result.IsPartial() {
		t.Errorf("the result is %+v", result)
	}
}

func TestAFunctionThatDoesNotListenLeavesItsStepUnchecked(t *testing.T) {
	s, stop := withFunction(t, failWith("never called"), kclStep)
	stop()
	result := s.succeed(s.input(`{}`))
	if !result.IsPartial() || !strings.Contains(result.Gaps[0].Message, "nothing listens") || !strings.Contains(result.Gaps[0].Remedy, `images: ["example.com/mine"]`) {
		t.Errorf("the gaps are %+v", result.Gaps)
	}
}

func TestABuiltInStepGoesToItsFunctionOnlyOnRequest(t *testing.T) {
	text := strings.Replace(templateStep("first", thing), "function-go-templating}\n    input:", "mine}\n    input:\n      apiVersion: gotemplating.fn.crossplane.io/v1beta1", 1)
	s, _ := withFunction(t, failWith("the real one"), text)
	s.succeed(s.input(`{}`))
	s.around.Access.Builtins = true
	s = parse(t, "composition.yaml", s.text, s.around)
	if problem := s.fail(s.input(`{}`)); !strings.HasSuffix(problem.Message, "the real one") {
		t.Errorf("got %+v", problem)
	}
}
