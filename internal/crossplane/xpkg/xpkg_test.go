package xpkg

import (
	"errors"
	"strings"
	"testing"

	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

func TestFunctionName(t *testing.T) {
	for repository, want := range map[string]string{
		"xpkg.crossplane.io/crossplane-contrib/function-auto-ready": "crossplane-contrib-function-auto-ready",
		"127.0.0.1:5000/my_org/fn.pinned":                           "myorg-fn-pinned",
		"r.example/" + strings.Repeat("a", 62) + "/b":               strings.Repeat("a", 62),
		"r.example/a_" + strings.Repeat("b", 70):                    "a" + strings.Repeat("b", 61),
	} {
		if got, err := FunctionName(repository); got != want || err != nil {
			t.Errorf("FunctionName(%q) = %q, %v; want %q", repository, got, err, want)
		}
	}
	for repository, want := range map[string]string{
		"r.example/3m/function": "must start with a letter",
		"localhost:5000/fn":     "has no dot",
		"r.example/Acme/fn":     "lower case",
		"r.example/fn:v1":       "no tag",
		"function-kcl":          "HOST/PATH",
	} {
		if _, err := FunctionName(repository); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("FunctionName(%q): %v; want %q", repository, err, want)
		}
	}
}

func TestCompositionName(t *testing.T) {
	if got := CompositionName("apps.example.com"); got != "apps.example.com" {
		t.Errorf("a short name became %q", got)
	}
	long := strings.Repeat("a", 53) + ".platform.example."
	first, second := CompositionName(long+"com"), CompositionName(long+"org")
	if len(first) > 63 || first == second || strings.Contains(first, ".-") {
		t.Errorf("long names became %q and %q", first, second)
	}
}

var app = xpv1.TypeReference{APIVersion: "example.com/v1", Kind: "App"}

func TestFaultyStep(t *testing.T) {
	first := Step{Name: "first", Package: "r.example/org/fn", Version: ">=v1.0.0"}
	for want, step := range map[string]Step{
		"the same name":          first,
		"give both the same":     {Name: "second", Package: first.Package, Version: ">=v2.0.0"},
		"both be installed as":   {Name: "second", Package: "other.example/org-fn"},
		"neither a semantic":     {Name: "second", Package: "r.example/other", Version: "latest"},
		"an apiVersion and a ki": {Name: "second", Package: "r.example/other", Input: map[string]any{"kind": "Input"}},
		"needs a name":           {Package: "r.example/other"},
	} {
		_, composing := Composition("apps", app, []Step{first, step})
		_, depending := Dependencies([]Step{first, step})
		fault, ok := errors.AsType[*StepError](errors.Join(composing, depending))
		if !ok || fault.Index != 1 || !strings.Contains(fault.Error(), want) {
			t.Errorf("got %v, %v; want %q at step 1", composing, depending, want)
		}
	}
}

func TestPackage(t *testing.T) {
	steps := []Step{
		{Name: "render", Package: "r.example/org/fn", Version: ">=v1.0.0", Input: map[string]any{"apiVersion": "fn/v1", "kind": "Input", "n": 1 << 60}},
		{Name: "again", Package: "r.example/org/fn", Version: ">=v1.0.0", Input: map[string]any(nil)},
		{Name: "by-hand", FunctionName: "mine"},
	}
	composition, err := Composition("apps.example.com", app, steps)
	if err != nil {
		t.Fatal(err)
	}
	dependencies, err := Dependencies(steps)
	if err != nil {
		t.Fatal(err)
	}
	meta, err := Meta{Kind: KindConfiguration, Name: "apps", Crossplane: ">=v2.0.0", DependsOn: dependencies}.Document()
	if err != nil {
		t.Fatal(err)
	}
	stream, err := Marshal(meta, composition)
	if err != nil {
		t.Fatal(err)
	}
	image, err := stream.Image(map[string]string{"team": "web"})
	if err != nil {
		t.Fatal(err)
	}
	if err := validate.Image(image); err != nil {
		t.Error(err)
	}
	read, err := Read(image)
	if err != nil {
		t.Fatal(err)
	}
	want := `apiVersion: meta.pkg.crossplane.io/v1
kind: Configuration
metadata:
  name: apps
spec:
  crossplane:
    version: '>=v2.0.0'
  dependsOn:
  - function: r.example/org/fn
    version: '>=v1.0.0'
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: apps.example.com
spec:
  compositeTypeRef:
    apiVersion: example.com/v1
    kind: App
  mode: Pipeline
  pipeline:
  - functionRef:
      name: org-fn
    input:
      apiVersion: fn/v1
      kind: Input
      "n": 1152921504606846976
    step: render
  - functionRef:
      name: org-fn
    step: again
  - functionRef:
      name: mine
    step: by-hand
`
	if diff := cmp.Diff(want, string(read)); diff != "" {
		t.Error(diff)
	}
	var back MetaDocument
	if err := read.Decode(KindConfiguration, &back); err != nil || !cmp.Equal(back.Dependencies(), dependencies) {
		t.Errorf("read back %v, %v", back.Dependencies(), err)
	}
	if err := read.Decode(KindFunction, &back); err == nil {
		t.Error("a Configuration was read as a Function")
	}
}
