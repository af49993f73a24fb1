package apiserver

import (
	"errors"
	"strings"
	"testing"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

type widgets struct{}

func (widgets) CRD(group, kind string) (*extv1.CustomResourceDefinition, error) {
	if group == "broken.example.org" {
		return nil, errors.New("disk on fire")
	}
	if group != "example.org" || kind != "Widget" {
		return nil, nil
	}
	var crd extv1.CustomResourceDefinition
	return &crd, yaml.Unmarshal([]byte(`
spec:
  group: example.org
  scope: Cluster
  names: {kind: Widget, plural: widgets}
  versions:
  - {name: v0, served: false}
  - {name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}}`), &crd)
}

func TestLookup(t *testing.T) {
	server := New(widgets{})
	for _, c := range []struct {
		apiVersion, kind string
		status           Status
		says             string
	}{
		{"apps/v1", "Deployment", BuiltIn, "deployments"},
		{"example.org/v1", "Widget", Custom, "widgets"},
		{"example.org/v0", "Widget", NotServed, `"example.org/v1"`},
		{"example.org/v1", "Gadget", Unknown, "no CRD"},
		{"broken.example.org/v1", "Widget", Unknown, "disk on fire"},
		{"serving.knative.dev/v1", "Service", Unknown, "no CRD"},
		{"networking.gke.io/v1", "NetworkPolicy", Unknown, "no CRD"},
		{"networking.x-k8s.io/v1", "Ingress", Unknown, "no CRD"},
		{"gateway.networking.k8s.io/v1", "HTTPRoute", Unknown, "no CRD"},
		{"autoscaling.k8s.io/v1", "VerticalPodAutoscaler", Unknown, "no CRD"},
		{"extensions/v1beta1", "Ingress", NotServed, `removed in Kubernetes 1.22|write apiVersion: "networking.k8s.io/v1"`},
		{"batch/v1beta1", "CronJob", NotServed, "removed in Kubernetes 1.25"},
		{"autoscaling/v2beta2", "HorizontalPodAutoscaler", NotServed, `"autoscaling/v2"`},
		{"policy/v1beta1", "PodSecurityPolicy", NotServed, "removed in Kubernetes 1.25"},
		{"apps/v1", "CronJob", NotServed, `"batch/v1"`},
		{"core/v1", "Service", NotServed, `"v1"`},
		{"rbac.k8s.io/v1", "Role", NotServed, `"rbac.authorization.k8s.io/v1"`},
		{"netwroking.k8s.io/v1", "Ingress", NotServed, `"networking.k8s.io/v1"`},
		{"apps/v1", "Deploymnet", NotServed, `kind: "Deployment"`},
		{"v1", "Configmap", NotServed, `kind: "ConfigMap"`},
		{"widgets/v1", "Widget", NotServed, "must have a dot"},
		{"admissionregistration.k8s.io/v1beta1", "MutatingAdmissionPolicy", NotServed, "by default"},
		{"admissionregistration.k8s.io/v1", "MutatingAdmissionPolicy", NotServed, "came in Kubernetes 1.36"},
		{"certificates.k8s.io/v1", "ClusterTrustBundle", NotServed, "came in"},
		{"apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", NotServed, `"apiextensions.k8s.io/v1"`},
		{"authentication.k8s.io/v1", "TokenReview", NotServed, "cannot be applied"},
		{"v1", "List", NotServed, "each item"},
		{"a/b/c", "Pod", NotServed, `"v1"`},
		{"", "", NotServed, "no kind"},
	} {
		got := server.Lookup(c.apiVersion, c.kind)
		said := got.Plural + got.Reason + "|" + got.Remedy
		if got.Status != c.status || !strings.Contains(said, c.says) || (got.Status == NotServed) != (got.Remedy != "") {
			t.Errorf("%s %s: got status %d and %q, want %d and %q", c.apiVersion, c.kind, got.Status, said, c.status, c.says)
		}
	}
}

func TestApplyReachesCustomKinds(t *testing.T) {
	verdict := New(widgets{}).Apply(parse(t, object("example.org/v1", "Widget", "size: big")), nil)
	if got := places(verdict.Refusals); got != "wrong type size" {
		t.Errorf("got %s: %+v", got, verdict)
	}
}
