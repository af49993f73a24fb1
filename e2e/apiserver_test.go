package e2e

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/kube/kubeversion"
)

var (
	mutationSeed   = flag.Uint64("mutation-seed", 1, "seed of the offline server's differential test")
	mutationRounds = flag.Int("mutation-rounds", 1, "how many times over that test mutates each object")
)

func apiserverData(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "apiserver", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

type oneCRD struct{ extv1.CustomResourceDefinition }

func (c *oneCRD) CRD(group, kind string) (*extv1.CustomResourceDefinition, error) {
	if group != c.Spec.Group || kind != c.Spec.Names.Kind {
		return nil, nil
	}
	return &c.CustomResourceDefinition, nil
}

func requireTargetVersion(t *testing.T, cluster *harness.Cluster) {
	t.Helper()
	version, err := cluster.Discovery.ServerVersion()
	if err != nil {
		t.Fatal(err)
	}
	if err := kubeversion.Set(version.Major + "." + version.Minor); err != nil {
		t.Fatalf("the offline server cannot emulate this kube-apiserver: %v", err)
	}
}

// verdictTally compares the two servers.
type verdictTally struct {
	t       *testing.T
	real    *harness.Cluster
	offline *apiserver.Server

	creates, updates, refused, missed, falselyRefused, placed int
}

func TestOfflineServerGivesTheRealVerdict(t *testing.T) {
	// Its own cluster, since the objects include webhooks, quotas and flow schemas.
	cluster := harness.Start(t)
	requireTargetVersion(t, cluster)
	var crd oneCRD
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(
		cluster.Apply(t, apiserverData(t, "setup.yaml"))[0].Object, &crd.CustomResourceDefinition); err != nil {
		t.Fatal(err)
	}
	var valid []*unstructured.Unstructured
	for _, file := range []string{"workloads.yaml", "namespaced.yaml", "cluster.yaml"} {
		valid = append(valid, harness.Objects(t, apiserverData(t, file))...)
	}

	tally := &verdictTally{t: t, real: cluster, offline: apiserver.New(&crd)}
	mutator, kinds := newMutator(*mutationSeed, valid), map[string]bool{}
	for _, object := range valid {
		kinds[object.GetKind()] = true
		size := 0
		fieldpath.Walk(object.Object, func(fieldpath.Path, any) bool { size++; return true })
		for range *mutationRounds * (20 + size) {
			tally.compare(mutator, object, nil)
		}
		stored := tally.create(object)
		for range *mutationRounds * (20 + size) {
			tally.compare(mutator, object, stored)
		}
	}

	total := tally.creates + tally.updates
	equal := 100 * float64(total-tally.missed-tally.falselyRefused) / float64(total)
	placed := 100 * float64(tally.placed) / float64(tally.refused-tally.missed)
	fmt.Printf("offline server, seed %d: %d kinds, %d creates, %d updates, %d refused by the real server; "+
		"%.2f%% equal, %d missed, %d falsely refused; %.1f%% of refusals name the changed field\n",
		*mutationSeed, len(kinds), tally.creates, tally.updates, tally.refused, equal, tally.missed, tally.falselyRefused, placed)
	if len(kinds) < 25 || total < 2000 || equal < 99.5 || placed < 90 {
		t.Error("want at least 25 kinds, 2000 mutations, 99.5% equal verdicts and 90% on the changed field")
	}
}

// create stores the valid object in both servers.
func (v *verdictTally) create(object *unstructured.Unstructured) *apiserver.Stored {
	ctx := v.t.Context()
	verdict := v.offline.Apply(object.Object, nil)
	if _, err := v.real.TryApply(ctx, object, false); err != nil || verdict.Stored == nil {
		v.t.Fatalf("%s %s is not valid: real server: %v; offline: %+v", object.GetKind(), object.GetName(), err, verdict)
	}
	// The offline server takes a claim to be bound, and a CRD to be established, by the time of an update.
	switch object.GetKind() {
	case "PersistentVolumeClaim":
		claims, err := v.real.Resource("v1", object.GetKind(), "")
		if err == nil {
			bound := `{"status": {"phase": "Bound", "capacity": {"storage": "1Gi"}}}`
			_, err = claims.Patch(ctx, object.GetName(), types.MergePatchType, []byte(bound), metav1.PatchOptions{}, "status")
		}
		if err != nil {
			v.t.Fatal(err)
		}
	case "CustomResourceDefinition":
		v.real.AwaitKind(v.t, "parts.example.org/v1", "Widget")
	}
	return verdict.Stored
}

func (v *verdictTally) compare(m *mutator, valid *unstructured.Unstructured, over *apiserver.Stored) {
	object, at, how := m.mutate(valid, over == nil)
	verb := "update"
	if over == nil {
		verb = "create"
		v.creates++
	} else {
		v.updates++
	}
	what := fmt.Sprintf("%s %s %s with %s %s", verb, valid.GetKind(), valid.GetName(), at, how)

	verdict := v.offline.Apply(object.Object, over)
	_, err := v.real.TryApply(v.t.Context(), object, true)
	// A few objects crash Kubernetes' validation, and the real server then drops the stream.
	_, answered := errors.AsType[*apierrors.StatusError](err)
	crashed := len(verdict.Refusals) > 0 && verdict.Refusals[0].Class == apply.Crash
	if verdict.Stored == nil && len(verdict.Refusals) == 0 {
		v.t.Errorf("%s: no verdict: %v", what, verdict.Warnings)
	} else if crashed && answered {
		v.t.Errorf("%s: only the offline server crashes: %v", what, err)
	} else if err != nil && !answered && !strings.Contains(err.Error(), "INTERNAL_ERROR") {
		v.t.Fatalf("%s: %v", what, err)
	}
	if err != nil {
		v.refused++
	}
	switch refused := len(verdict.Refusals) > 0; {
	case refused && err == nil:
		v.falselyRefused++
		v.t.Errorf("%s: falsely refused: %v", what, verdict.Refusals)
	case !refused && err != nil:
		v.missed++
		v.t.Logf("%s: missed: %.300s", what, err)
	case refused && namesField(verdict.Refusals, at):
		v.placed++
	}
}

// namesField reports whether a refusal is at the changed field or inside it.
func namesField(refusals []apiserver.Problem, changed fieldpath.Path) bool {
	return slices.ContainsFunc(refusals, func(p apiserver.Problem) bool {
		return slices.ContainsFunc(append(p.Also, p.Path), func(at fieldpath.Path) bool { return at.HasPrefix(changed) })
	})
}

func TestOfflineServerServesTheRealKinds(t *testing.T) {
	cluster := harness.Start(t)
	requireTargetVersion(t, cluster)
	_, lists, err := cluster.Discovery.ServerGroupsAndResources()
	if err != nil || len(lists) == 0 {
		t.Fatalf("discovery: %v", err)
	}
	offline := apiserver.New(nil)
	for _, list := range lists {
		for _, resource := range list.APIResources {
			if strings.Contains(resource.Name, "/") {
				continue
			}
			got := offline.Lookup(list.GroupVersion, resource.Kind)
			if !slices.Contains(resource.Verbs, "patch") {
				if got.Status != apiserver.NotServed {
					t.Errorf("%s %s cannot be applied, but got %+v", list.GroupVersion, resource.Kind, got)
				}
			} else if got.Status != apiserver.BuiltIn || got.Plural != resource.Name || got.Namespaced != resource.Namespaced {
				t.Errorf("%s %s: got %+v", list.GroupVersion, resource.Kind, got)
			}
		}
	}
}
