package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"testing"

	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
)

func TestFunctionAsAPackage(t *testing.T) {
	x := functionCluster{harness.StartCrossplane(t), registrytest.New(t, registrytest.Options{})}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	push := func(path string, meta xpkg.Meta, object any) string {
		document, err := meta.Document()
		check(err)
		stream, err := xpkg.Marshal(document, object)
		check(err)
		image, err := stream.Image(nil)
		check(err)
		ref := x.registry.Ref(t, path)
		check(remote.Write(ref, image, x.registry.Direct()...))
		return ref.Name()
	}

	inputCRD, err := os.ReadFile("../publish/internal/functionimage/input.crd.yaml")
	if err != nil {
		t.Fatal(err)
	}
	crd, err := yaml.YAMLToJSON(inputCRD)
	check(err)
	push("team/function:v1.0.0", xpkg.Meta{Kind: xpkg.KindFunction, Name: "function"}, json.RawMessage(crd))
	module := x.probe(t, "packaged", "Namespaced", `out: {input: _, resources: config: {ready: "Ready", object: {apiVersion: "v1", kind: "ConfigMap"}}}`)
	steps := []xpkg.Step{{Name: "render", Package: x.registry.Host + "/team/function", Input: function.Input{
		APIVersion: function.InputAPIVersion, Kind: function.InputKind, Module: module.Ref, ExpectedDigest: module.Digest,
	}}}
	composition, err := xpkg.Composition("packaged", xpv1.TypeReference{APIVersion: "packaged.example.com/v1", Kind: "XProbe"}, steps)
	check(err)
	dependencies, err := xpkg.Dependencies(steps)
	check(err)
	x.Install(t, "probe", push("team/probe:v1.0.0", xpkg.Meta{Kind: xpkg.KindConfiguration, Name: "probe", DependsOn: dependencies}, composition))

	cmd := exec.Command(harness.Binary(t, "cuegate-function"))
	cmd.Env = []string{"CUE_REGISTRY=" + x.registry.CUERegistry()}
	x.Route(t, "team-function", x.StartFunction(t, cmd))
	x.Apply(t, string(inputCRD)) // Crossplane reads it, but never sends it to the API server
	x.AwaitReady(t, x.Apply(t, `{apiVersion: packaged.example.com/v1, kind: XProbe, metadata: {name: demo}, spec: {}}`)[0])
}
