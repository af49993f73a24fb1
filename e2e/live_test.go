package e2e

import (
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/kube/live"
)

// liveSetup refuses an object labelled live-test=refuse, quoting its data, and warns of live-test=warn.
const liveSetup = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: live-test}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps, secrets]}]
  validations: [{expression: "false", messageExpression: "'not here: ' + object.data.a"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: live-test-warn}
spec: {policyName: live-test, validationActions: [Warn], matchResources: {objectSelector: {matchLabels: {live-test: warn}}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: live-test-refuse}
spec: {policyName: live-test, validationActions: [Deny], matchResources: {objectSelector: {matchLabels: {live-test: refuse}}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.live.example.org}
spec:
  group: live.example.org
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer, maximum: 5}}}}}}
`

// liveCluster returns the shared cluster once it enforces the policy, and a fresh namespace.
func liveCluster(t *testing.T) (*harness.Cluster, string) {
	t.Helper()
	cluster := harness.Shared(t)
	cluster.Apply(t, liveSetup)
	probe := harness.Objects(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: probe, labels: {live-test: refuse}}, data: {a: b}}")[0]
	harness.Eventually(t, "the policy", func() error {
		if _, err := cluster.TryApply(t.Context(), probe, true); !apierrors.IsInvalid(err) {
			return apierrors.NewServiceUnavailable("it is not enforced yet")
		}
		return nil
	})
	return cluster, cluster.Namespace(t)
}

func connectLive(t *testing.T, kubeconfig string) *live.Cluster {
	t.Helper()
	t.Setenv("KUBECONFIG", kubeconfig)
	connection, err := live.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return connection
}

func TestLiveDryRun(t *testing.T) {
	cluster, namespace := liveCluster(t)
	cluster.Apply(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: taken, namespace: "+namespace+"}, immutable: true, data: {a: theirs}}")
	connection := connectLive(t, cluster.Kubeconfig)
	for _, c := range []struct {
		kind, metadata, body string
		outcome              live.Outcome
		says                 string
	}{
		{"v1 ConfigMap", "name: fresh, namespace: NS", "data: {a: b}", live.Accepted, ""},
		{"v1 ConfigMap", "name: taken, namespace: NS", "data: {a: ours}", live.Accepted, ""},
		{"v1 ConfigMap", "name: taken, namespace: NS, labels: {live-test: refuse}", "data: {a: ours}", live.Refused, "not here: ours"},
		{"v1 ConfigMap", "name: a, namespace: NS, labels: {live-test: warn}", "data: {a: b}", live.Accepted, "not here: b"},
		{"v1 ConfigMap", "name: a, namespace: absent", "data: {a: b}", live.Accepted, "|default|"},
		{"v1 ConfigMap", "name: a, namespace: absent, labels: {live-test: refuse}", "data: {a: b}", live.Refused, "|default|"},
		{"v1 Secret", "name: a, namespace: NS, labels: {live-test: refuse}", "data: {a: aHVudGVy}", live.Refused, "ValidatingAdmissionPolicy 'live-test' are hidden"},
		{"v1 Secret", "name: a, namespace: NS, labels: {live-test: warn}", "data: {a: aHVudGVy}", live.Accepted, "are hidden"},
		{"v1 Pod", "name: a, namespace: NS", "spec: {priorityClassName: later, containers: [{name: a, image: a}]}", live.Undecided, "PriorityClass"},
		{"live.example.org/v1 Gadget", "name: a, namespace: NS", "spec: {size: 6}", live.Refused, "|spec.size"},
		{"live.example.org/v1 Gadget", "name: a, namespace: NS", "spec: {colour: red}", live.Refused, "colour"},
		{"live.example.org/v2 Gadget", "name: a, namespace: NS", "spec: {}", live.NoKind, "does not serve"},
	} {
		apiVersion, kind, _ := strings.Cut(c.kind, " ")
		text := "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {" + strings.Replace(c.metadata, "NS", namespace, 1) + "}, " + c.body + "}"
		answer, err := connection.DryRun(harness.Objects(t, text)[0].Object)
		said := strings.Join(append(answer.Warnings, answer.Message, answer.StandIn, answer.Path.String()), "|")
		if err != nil || answer.Outcome != c.outcome || !strings.Contains(said, c.says) || strings.Contains(said, "aHVudGVy") {
			t.Errorf("%s: got %+v, %v", text, answer, err)
		}
	}
	if _, err := cluster.Get(t.Context(), "v1", "ConfigMap", namespace, "fresh"); !apierrors.IsNotFound(err) {
		t.Errorf("a dry run stored its object: %v", err)
	}

	if presence, lacking, err := connection.Find("configmaps", namespace, "taken", []string{"a", "b"}); presence != live.Present || !slices.Equal(lacking, []string{"b"}) || err != nil {
		t.Errorf("got %v, %v, %v", presence, lacking, err)
	}
	for in, want := range map[string]live.Presence{namespace: live.Absent, "absent": live.NoNamespace} {
		if presence, _, err := connection.Find("secrets", in, "taken", nil); presence != want || err != nil {
			t.Errorf("in %s: got %v, %v", in, presence, err)
		}
	}
}

func TestLiveUserWithoutRightsGetsNoRefusal(t *testing.T) {
	cluster := harness.Shared(t)
	kubeconfig, err := clientcmd.LoadFromFile(cluster.Kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	for _, user := range kubeconfig.AuthInfos {
		user.Impersonate = "visitor"
	}
	file := t.TempDir() + "/kubeconfig"
	if err := clientcmd.WriteToFile(*kubeconfig, file); err != nil {
		t.Fatal(err)
	}
	connection := connectLive(t, file)
	answer, err := connection.DryRun(harness.Objects(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")[0].Object)
	if answer.Outcome != live.Undecided || err != nil {
		t.Errorf("got %+v, %v", answer, err)
	}
	if presence, _, err := connection.Find("secrets", "default", "a", nil); presence != live.Hidden || err != nil {
		t.Errorf("got %v, %v", presence, err)
	}
}
