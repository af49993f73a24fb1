package e2e

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
	"github.com/cuegate/cuegate/publish"
)

// Only the App's Configuration is installed. Crossplane brings the other two, the provider and the function,
// and creates the provider's CRDs because the releases activate them. The test plays the provider.
func TestTheCloudExampleBecomesReady(t *testing.T) {
	s := newOpenSite(t)
	repo := gittest.New(t)
	if err := os.CopyFS(repo.Dir, os.DirFS(filepath.Join(harness.Root(t), "examples", "cloud"))); err != nil {
		t.Fatal(err)
	}
	const provider = "shared/nimbus/nimbus.cue"
	text, err := os.ReadFile(filepath.Join(repo.Dir, provider))
	if err != nil {
		t.Fatal(err)
	}
	repo.Commit(map[string]string{provider: strings.ReplaceAll(string(text), "registry.example", s.Host)})
	releasetest.PushProvider(t, s.Registry, filepath.Join(repo.Dir, "provider-nimbus"), "nimbus/provider-nimbus:v1.0.0")

	var app publish.Record
	for _, tag := range []string{"apis/network/v0.1.0", "apis/database/v1.4.0", "apis/app/v0.2.0"} {
		repo.Git("tag", tag)
		app = s.publish(t, repo.Dir, tag)
		s.verify(t, 0, app.Configuration.Ref)
	}

	x := harness.StartCrossplane(t)
	x.Install(t, "apps", app.Configuration.Ref)
	cmd := s.unpackFunction(t, app.Function)
	cmd.Env = []string{"CUE_REGISTRY=" + s.prefix + "+insecure"}
	x.Route(t, "", x.StartFunction(t, cmd))
	x.AwaitProviders(t)
	x.AwaitKind(t, "cloud.example.com/v1alpha1", "Network")
	x.AwaitKind(t, "cloud.example.com/v1beta1", "Database")
	x.AwaitKind(t, "network.nimbus.m.example.com/v1beta1", "VPC")
	x.AwaitKind(t, "network.nimbus.m.example.com/v1beta1", "Subnet")
	x.AwaitKind(t, "sql.nimbus.m.example.com/v1beta1", "Instance")

	xr := x.Apply(t, `{apiVersion: cloud.example.com/v1alpha1, kind: App, metadata: {name: shop, namespace: default}, spec: {region: eu-north, image: "shop:1"}}`)[0]
	x.Await(t, xr, func(now *unstructured.Unstructured) error {
		return harness.HasCondition(now, "DatabaseReady", "False", "")
	})
	composed := func(parent *unstructured.Unstructured, key string) (object *unstructured.Unstructured) {
		harness.Eventually(t, key, func() error {
			if object = x.Composed(t, parent)[key]; object == nil {
				return fmt.Errorf("%s has not composed it", parent.GetKind())
			}
			return nil
		})
		return object
	}
	provision := func(object *unstructured.Unstructured, atProvider map[string]any) {
		ready := map[string]any{"type": "Ready", "status": "True", "reason": "Available", "lastTransitionTime": metav1.Now().ToUnstructured()}
		x.SetStatus(t, object, map[string]any{"atProvider": atProvider, "conditions": []any{ready}})
	}
	provision(composed(composed(xr, "network"), "vpc"), map[string]any{"id": "vpc-1"})
	provision(composed(composed(xr, "network"), "subnet"), map[string]any{"id": "subnet-1"})
	instance := composed(composed(xr, "database"), "instance")
	x.Apply(t, fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: %s, namespace: default}, stringData: {username: admin, password: made-up}}`,
		fieldpath.Text(instance.Object, "spec", "writeConnectionSecretToRef", "name")))
	provision(instance, map[string]any{"address": "db.internal"})
	composed(xr, "deployment")
	x.RollOut(t, xr)

	if err := harness.HasCondition(x.AwaitReady(t, xr), "DatabaseReady", "True", ""); err != nil {
		t.Error(err)
	}
	secret := composed(xr, "connection")
	for key, want := range map[string]string{"PGHOST": "db.internal", "PGPORT": "5432", "PGUSER": "admin", "PGPASSWORD": "made-up"} {
		if got := fieldpath.Text(secret.Object, "data", key); got != base64.StdEncoding.EncodeToString([]byte(want)) {
			t.Errorf("%s is %q in the App's Secret, want %q encoded", key, got, want)
		}
	}
}
