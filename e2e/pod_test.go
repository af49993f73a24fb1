package e2e

import (
	"errors"
	"fmt"
	"os"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/e2e/podman"
	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
)

func TestThePublishedImageServesCrossplaneFromAContainer(t *testing.T) {
	if err := podman.Usable(); errors.Is(err, podman.ErrNotRoot) {
		t.Skip(err)
	} else if err != nil {
		t.Fatalf("%v; .ci/run installs it", err)
	}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	registry := registrytest.New(t, registrytest.Options{})
	s := &publishSite{Registry: registry, libraries: registry, prefix: registry.Host + "/acme", login: t.TempDir()}
	// The XR "greedy" asks for far more memory than the container has.
	module := releasetest.Greeter.With(releasetest.Files{
		"greeting.cue": "package greeter\n\nimport \"list\"\n\n_greeting: [\n" +
			"\tif out.input.metadata.name == \"greedy\" {\"\\(len(list.Range(0, 100000000*out.input.spec.times, 1)))\"},\n\t\"hello\",\n][0]\n",
		".cuegate.yaml": "search: none\n",
	})
	manifests := s.exits(t, 0, s.publishing(t, releasetest.Write(t, module), "v0.1.0"))

	x := harness.StartCrossplane(t)
	var pod corev1.PodSpec
	var image, functionName string
	for _, object := range x.Apply(t, manifests) {
		switch object.GetKind() {
		case "DeploymentRuntimeConfig":
			spec, _ := fieldpath.New("spec", "deploymentTemplate", "spec", "template", "spec").Get(object.Object)
			check(runtime.DefaultUnstructuredConverter.FromUnstructured(spec.(map[string]any), &pod))
		case xpkg.KindFunction:
			image = fieldpath.Text(object.Object, "spec", "package")
			functionName = object.GetName()
		}
	}

	store, err := podman.NewStore()
	check(err)
	t.Cleanup(func() { check(store.Remove()) })
	_, err = store.Run("pull", "--quiet", "--tls-verify=false", image)
	check(err)
	// Crossplane gives the container no argument, and mounts its certificates here.
	options := []string{"--volume", x.ReadableCertificates(t) + ":/tls/server:ro", "--env", "TLS_SERVER_CERTS_DIR=/tls/server"}
	for _, variable := range pod.Containers[0].Env {
		options = append(options, "--env", variable.Name+"="+variable.Value)
	}
	for _, mount := range pod.Containers[0].VolumeMounts {
		emptyDir := t.TempDir()
		check(os.Chmod(emptyDir, 0o777))
		options = append(options, "--volume", emptyDir+":"+mount.MountPath)
	}
	container, err := store.Start(append(options, image)...)
	check(err)
	t.Cleanup(func() {
		if logs, _ := store.Run("logs", container); t.Failed() {
			t.Log(logs)
		}
	})
	x.Route(t, functionName, &harness.Function{Endpoint: "127.0.0.1:9443"})

	create := func(name string) *unstructured.Unstructured {
		harness.Eventually(t, "the kind", func() error {
			_, err := x.Resource("example.com/v1alpha1", "Greeter", "default")
			return err
		})
		return x.Apply(t, fmt.Sprintf(`{apiVersion: example.com/v1alpha1, kind: Greeter, metadata: {name: %s, namespace: default}, spec: {times: 3}}`, name))[0]
	}
	x.Await(t, create("greedy"), func(xr *unstructured.Unstructured) error {
		return harness.HasCondition(xr, "Synced", "False", "the container's memory limit")
	})
	if got := fieldpath.Text(x.Composed(t, x.AwaitReady(t, create("modest")))["config"].Object, "data", "greeting"); got != "hello x3" {
		t.Errorf("the greeting is %q", got)
	}
}
