package policy

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/policy"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var policyAdmission = &check.Rule{
	ID: "policy/admission", Severity: lint.Error,
	Summary: "One of the cluster's ValidatingAdmissionPolicies rejects an object",
	Doc: "Off until policy.admission.paths is set. Kubernetes' own code evaluates each binding, for the object's creation and for its next apply. " +
		"The action Deny gives an error, Warn a warning, and Audit a notice. A binding that cannot be decided offline gives a notice too.",
	Remedy:     "change the object as the policy asks, or narrow #Spec so that this is not allowed",
	YAMLRemedy: "change the object as the policy asks, or narrow the XRD's schema so that this is not allowed",
	Hooks:      check.Hooks{Enabled: hasAdmissionPolicies, Object: check.AndWrapped(checkAdmission)},
}

var undecidedRemedies = map[policy.Action]string{
	policy.NamespaceUnknown: "set policy.admission.namespaceLabels, or add the Namespace to the policy files",
	policy.ParameterUnknown: "add the parameter to the policy files",
	policy.NeedsCluster:     "ask a cluster, with `cuegate check --live`",
}

func checkAdmission(p *check.Pass, o *simulate.Object) {
	if o.Verdict.Stored == nil {
		return
	}
	request := policy.Request{Sent: o.Sent, Stored: o.Verdict.Stored, Plural: p.Plural(o.GroupKind, o.Kind), Namespace: o.Namespace()}
	if o.Kind.Status == apiserver.BuiltIn && o.Kind.Namespaced && request.Namespace == "" {
		return // compose/scope says so
	}
	for _, other := range simulate.WithWrapped(o.Render.Objects()...) {
		if other.GroupKind == (schema.GroupKind{Kind: "Namespace"}) && other.Name() == request.Namespace {
			request.Rendered = other.Sent
		}
	}
	for _, d := range p.Admission().Judge(p.Ctx, request) {
		if remedy := undecidedRemedies[d.Action]; remedy != "" {
			p.Report(lint.Finding{
				Severity: lint.Notice, Place: d.Place, Remedy: remedy, Resource: o.Key, Cause: fmt.Sprint(d.Action),
				Message: fmt.Sprintf("the binding %q was not checked: %s", d.Binding, d.Message),
			})
			continue
		}
		what := "it"
		if d.Update {
			what = "its next apply"
		}
		verb := map[policy.Action]string{policy.Deny: "denies", policy.Warn: "warns of", policy.Audit: "audits"}[d.Action]
		f := finding.About(o, d.Path, "the admission policy %q (binding %q) %s %s: %s", d.Policy, d.Binding, verb, what, d.Message)
		f.Severity = map[policy.Action]lint.Severity{policy.Warn: lint.Warning, policy.Audit: lint.Notice}[d.Action]
		f.Cause = fmt.Sprint(d.Binding, " ", d.Validation)
		f.Related = []lint.Related{{Place: d.Place, Message: "the policy is here"}}
		p.Report(f)
	}
}
