package e2e

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/policy"
	"github.com/cuegate/cuegate/internal/project/config"
)

// policySetup is given to the real server and, as a file, to the offline evaluation.
const policySetup = `
{apiVersion: v1, kind: Namespace, metadata: {name: strict, labels: {tier: strict, pod-security.kubernetes.io/enforce: restricted}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: loose, labels: {pod-security.kubernetes.io/enforce: baseline}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: limits, namespace: strict}, data: {most: "2"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: limits, namespace: loose}, data: {most: "5"}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: replicas}
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}]}
  matchConditions: [{name: not-exempt, expression: "!('exempt' in object.metadata.?labels.orValue({}))"}]
  variables: [{name: most, expression: int(params.data.most)}]
  validations:
    - expression: object.spec.replicas <= variables.most
      messageExpression: "namespaceObject.metadata.name + ' allows ' + params.data.most"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: replicas}
spec: {policyName: replicas, validationActions: [Deny], paramRef: {name: limits, parameterNotFoundAction: Deny}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: defaults}
spec:
  matchConstraints: {resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: [CREATE], resources: [deployments]}]}
  validations:
    - {expression: "object.spec.template.spec.containers.all(c, c.imagePullPolicy != 'Always')", message: pin the image}
    - {expression: "object.metadata.labels.team != 'none'"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: defaults-warn}
spec: {policyName: defaults, validationActions: [Warn]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: defaults}
spec: {policyName: defaults, validationActions: [Deny], matchResources: {namespaceSelector: {matchLabels: {tier: strict}}}}
`

// TestPolicy holds the offline verdicts of admission policies and of Pod Security to a real server's.
func TestPolicy(t *testing.T) {
	cluster := harness.Start(t) // its own, as the policies would judge other tests' objects
	cluster.Apply(t, policySetup)
	dir := t.TempDir()
	if err := source.WriteFile(filepath.Join(dir, "policies.yaml"), []byte(policySetup)); err != nil {
		t.Fatal(err)
	}
	settings := &config.Config{File: filepath.Join(dir, config.FileName), Policy: config.Policy{Admission: config.Admission{Paths: []string{"policies.yaml"}}}}
	admission, server := policy.Load(settings), apiserver.New(nil)
	if len(admission.Faults) > 0 {
		t.Fatal(admission.Faults)
	}

	const deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, namespace: %s, labels: {%s}}, spec: {%s
  selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: "%s"}]}}}}`
	for _, probe := range []string{fmt.Sprintf(deployment, "strict", "", "", "a"), fmt.Sprintf(deployment, "loose", "", "replicas: 9,", "a")} {
		harness.Eventually(t, "the policies", func() error {
			if _, err := cluster.TryApply(t.Context(), harness.Objects(t, probe)[0], true); err == nil || strings.Contains(err.Error(), "failed to configure") {
				return errors.New("they are not enforced yet")
			}
			return nil
		})
	}
	verdicts := map[string]int{}
	compare := func(what, manifest string, refusal error, offline []string) {
		t.Helper()
		switch {
		case refusal == nil && len(offline) == 0:
			verdicts[what+" admitted"]++
		case refusal != nil && slices.ContainsFunc(offline, func(message string) bool { return strings.Contains(refusal.Error(), message) }):
			verdicts[what+" refused"]++
		default:
			t.Errorf("%s\nthe server: %v\noffline: %q", manifest, refusal, offline)
		}
	}
	for _, namespace := range []string{"strict", "loose"} {
		for _, labels := range []string{"", "team: a", "team: none", "team: a, exempt: x"} {
			for _, replicas := range []string{"", "replicas: 3,", "replicas: 6,"} {
				for _, image := range []string{"a", "a:1"} {
					manifest := fmt.Sprintf(deployment, namespace, labels, replicas, image)
					object := harness.Objects(t, manifest)[0]
					var denials []string
					request := policy.Request{Sent: object.Object, Stored: server.Apply(object.Object, nil).Stored, Plural: "deployments", Namespace: namespace}
					for _, d := range admission.Judge(t.Context(), request) {
						if d.Action == policy.Deny {
							denials = append(denials, fmt.Sprintf("binding '%s' denied request: %s", d.Binding, d.Message))
						}
					}
					_, err := cluster.TryApply(t.Context(), object, true)
					compare("policy", manifest, err, denials)
				}
			}
		}
	}

	const hardened = "allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}"
	for namespace, level := range map[string]string{"strict": "restricted", "loose": "baseline"} {
		cluster.Apply(t, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: "+namespace+"}}")
		for _, pod := range []string{"", "hostPID: true,", "volumes: [{name: v}],", "volumes: [{name: v, hostPath: {path: /}}],", "volumes: [{name: v, nfs: {server: a, path: /}}],"} {
			for _, context := range []string{"", "privileged: true", "capabilities: {add: [NET_RAW]}", hardened, hardened + ", runAsUser: 0"} {
				manifest := fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: %s}, spec: {%s containers: [{name: a, image: a, securityContext: {%s}}]}}", namespace, pod, context)
				object := harness.Objects(t, manifest)[0]
				violations, err := policy.PodSecurity(level, fieldpath.Root(object.Object))
				if err != nil {
					t.Fatal(err)
				}
				var reasons, all []string
				for _, v := range violations {
					reasons = append(reasons, fmt.Sprintf("%s (%s)", v.Reason, v.Detail))
					all = []string{`:latest": ` + strings.Join(reasons, ", ")}
				}
				if _, err = cluster.TryApply(t.Context(), object, true); err != nil && !apierrors.IsForbidden(err) {
					t.Fatal(err)
				}
				compare("Pod Security", manifest, err, all)
			}
		}
	}
	if t.Log(verdicts); len(verdicts) != 4 {
		t.Error("each judge must both admit and refuse")
	}
}
