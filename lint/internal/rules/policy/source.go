package policy

import (
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var policySource = &check.Rule{
	ID: "policy/source", Severity: lint.Error,
	Summary: "An admission policy cannot be read, or a cluster would reject it",
	Doc:     "Objects would go unchecked although a policy was given. A policy with no binding, a mutating policy and a webhook are notices: they are read, but not evaluated.",
	Hooks:   check.Hooks{Enabled: hasAdmissionPolicies, Files: checkPolicySources},
}

func hasAdmissionPolicies(p *check.Pass) bool { return len(p.Config.Policy.Admission.Paths) > 0 }

func checkPolicySources(p *check.Pass) error {
	for _, fault := range p.Admission().Faults {
		p.Reportf(fault.Place, "%s", fault.Message)
	}
	for _, idle := range p.Admission().Idle {
		p.Report(lint.Finding{Severity: lint.Notice, Place: idle.Place, Message: idle.Message, Remedy: "give each validating policy its binding; `cuegate check --live` covers mutating policies and webhooks"})
	}
	return nil
}
