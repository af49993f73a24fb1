package e2e

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
)

// newOpenSite returns a site whose one registry needs no login.
func newOpenSite(t *testing.T) *publishSite {
	registry := registrytest.New(t, registrytest.Options{})
	return &publishSite{Registry: registry, libraries: registry, prefix: registry.Host + "/acme", login: t.TempDir()}
}

func TestPromotionKeepsALiveXRAndItsObjects(t *testing.T) {
	s := newOpenSite(t)
	// Crossplane names this ConfigMap, so a replacement would show in its name too.
	alpha := releasetest.Greeter.Replacing("transform.cue", "\t\t\tmetadata: name: input.metadata.name\n", "")
	promote := func(version, earlier, greeting string) releasetest.Files {
		return alpha.Replacing("api.cue", "v1alpha1", version).Replacing("tests/basic.txtar", "v1alpha1", version).Replacing("greeting.cue", "hello", greeting).
			With(releasetest.Files{"versions.cue": "package greeter\n\n#API: earlierVersions: [" + earlier + "]\n"})
	}
	x := harness.StartCrossplane(t)
	install := func(files releasetest.Files, tag string) {
		record := s.publish(t, releasetest.Write(t, files), tag)
		s.verify(t, 0, record.Configuration.Ref)
		x.Install(t, "greeters", record.Configuration.Ref)
		if tag == "v0.1.0" {
			cmd := s.unpackFunction(t, record.Function)
			cmd.Env = []string{"CUE_REGISTRY=" + s.prefix + "+insecure"}
			x.Route(t, "", x.StartFunction(t, cmd))
		}
	}
	// greets applies an XR, and returns its ConfigMap once the release with this greeting has rendered it.
	greets := func(version, name string, times int, greeting string) *unstructured.Unstructured {
		xr := x.Apply(t, fmt.Sprintf(`{apiVersion: example.com/%s, kind: Greeter, metadata: {name: %s, namespace: default}, spec: {times: %d}}`, version, name, times))[0]
		var config *unstructured.Unstructured
		harness.Eventually(t, "the greeting of "+name, func() error {
			config = x.Composed(t, x.AwaitReady(t, xr))["config"]
			if got := fieldpath.Text(config.Object, "data", "greeting"); !strings.HasPrefix(got, greeting) {
				return fmt.Errorf("it is %q", got)
			}
			return nil
		})
		return config
	}

	install(alpha, "v0.1.0")
	first := greets("v1alpha1", "old", 1, "hello")
	kept := func(now *unstructured.Unstructured) {
		t.Helper()
		if now.GetUID() != first.GetUID() || now.GetDeletionTimestamp() != nil || len(now.GetOwnerReferences()) != 1 {
			t.Errorf("the ConfigMap %s is now %s, owned by %v", first.GetUID(), now.GetUID(), now.GetOwnerReferences())
		}
	}

	install(promote("v1beta1", `{name: "v1alpha1", deprecated: true}`, "ahoy"), "v0.1.1")
	kept(greets("v1alpha1", "old", 1, "ahoy x1"))
	kept(greets("v1beta1", "old", 2, "ahoy x2"))
	greets("v1beta1", "new", 1, "ahoy")

	// Retiring the first version takes the step that the manual gives.
	install(promote("v1beta1", `{name: "v1alpha1", served: false}`, "howdy"), "v0.2.0")
	greeters, err := x.Resource("example.com/v1beta1", "Greeter", "default")
	if err != nil {
		t.Fatal(err)
	}
	x.Await(t, harness.Objects(t, `{apiVersion: example.com/v1beta1, kind: Greeter, metadata: {name: old}}`)[0], func(xr *unstructured.Unstructured) error {
		return harness.HasCondition(xr, "Synced", "False", "not compatible")
	})
	const patch = `{"spec": {"crossplane": {"compositionRef": null, "compositionRevisionRef": null}}}`
	if _, err := greeters.Patch(t.Context(), "old", types.MergePatchType, []byte(patch), metav1.PatchOptions{}); err != nil {
		t.Fatal(err)
	}
	kept(greets("v1beta1", "old", 3, "howdy x3"))
}
