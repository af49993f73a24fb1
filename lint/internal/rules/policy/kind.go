package policy

import (
	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/policy"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var policyKind = &check.Rule{
	ID: "policy/kind", Severity: lint.Error,
	Summary: "The platform does not allow an object's kind",
	Doc:     "Off until policy.allowedKinds, policy.forbiddenKinds or policy.forbidClusterScoped is set. A kind whose scope is not known is a notice.",
	Remedy:  "compose another kind, or ask the platform to allow this one",
	Hooks: check.Hooks{Object: check.AndWrapped(checkPolicyKind), Enabled: func(p *check.Pass) bool {
		set := p.Config.Policy
		return len(set.AllowedKinds)+len(set.ForbiddenKinds) > 0 || set.ForbidClusterScoped
	}},
}

var policyPath = fieldpath.New("policy")

// reportBreach reports a finding with the setting, below policy, that it breaks.
func reportBreach(p *check.Pass, f lint.Finding, setting fieldpath.Path) {
	f.Related = append(f.Related, lint.Related{Place: p.Config.Place(policyPath.Join(setting)), Message: "the policy is set here"})
	p.Report(f)
}

func checkPolicyKind(p *check.Pass, o *simulate.Object) {
	at := fieldpath.New("kind")
	kind := o.GroupKind
	set := p.Config.Policy
	switch forbidden := policy.MatchKind(set.ForbiddenKinds, kind); {
	case kind.Kind == "":
	case forbidden >= 0:
		reportBreach(p, finding.About(o, at, "the platform forbids the kind %s", kind), fieldpath.New("forbiddenKinds").Index(forbidden))
	case len(set.AllowedKinds) > 0 && policy.MatchKind(set.AllowedKinds, kind) < 0:
		reportBreach(p, finding.About(o, at, "%s is not among the kinds that the platform allows", kind), fieldpath.New("allowedKinds"))
	case set.ForbidClusterScoped && o.Scope == contract.ScopeCluster:
		reportBreach(p, finding.About(o, at, "%s is cluster-scoped, which the platform forbids", kind), fieldpath.New("forbidClusterScoped"))
	case set.ForbidClusterScoped && o.Scope == "":
		f := finding.About(o, at, "whether %s is cluster-scoped was not checked", kind)
		f.Severity, f.Remedy = lint.Notice, p.Say("save its CRD with `cuegate crds pull`, or declare it in #Kinds", "save its CRD with `cuegate crds pull`")
		reportBreach(p, f, fieldpath.New("forbidClusterScoped"))
	}
}
