package policy

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/policy"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var policyPodSecurity = &check.Rule{
	ID: "policy/pod-security", Severity: lint.Error,
	Summary:    "Pods do not meet the platform's Pod Security level",
	Doc:        "Off until policy.podSecurity is set. It uses Kubernetes' own evaluator, at the target version. A cluster accepts such a Deployment, and then rejects each of its pods.",
	Remedy:     "set the field as the message says; the securityContext trait sets all that a level needs",
	YAMLRemedy: "set the field as the message says",
	Hooks:      check.Hooks{Object: checkPodSecurity, Enabled: func(p *check.Pass) bool { return p.Config.Policy.PodSecurity != "" }},
}

func checkPodSecurity(p *check.Pass, o *simulate.Object) {
	pods, ok := workload.Of(o).Pods()
	if !ok || !pods.Owner.BuiltIn() || !pods.Owner.Accepted() {
		return
	}
	level := p.Config.Policy.PodSecurity
	violations, err := policy.PodSecurity(level, pods.Template)
	if err != nil {
		f := finding.About(o, pods.Template.Path, "Pod Security was not checked: %v", err)
		f.Severity, f.Remedy = lint.Notice, "check it with --live"
		p.Report(f)
	}
	for _, v := range violations {
		f := finding.About(o, v.Path, "its pods break the Pod Security level %s: %s (%s)", level, v.Reason, v.Detail)
		f.Cause = v.Reason
		reportBreach(p, f, fieldpath.New("podSecurity"))
	}
}
