package workload

import (
	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var workloadPods = &check.Rule{
	ID: "workload/pods-refused", Severity: lint.Warning,
	Summary: "The API server accepts a workload, and rejects the pods that it makes",
	Doc: "Kubernetes validates a pod more strictly than a template: for example, it rejects spaces around an image. " +
		"A StatefulSet's name goes into a label of its pods, with a hash, which leaves room for 52 characters.",
	Remedy:     "change the value, or narrow #Spec so that it is not allowed",
	YAMLRemedy: "change the value, or narrow the XRD's schema so that it is not allowed",
	Hooks:      check.Hooks{Object: checkPodRefusals},
}

// longestSetName leaves room in a label's value for a dash and a hash of up to ten characters.
const longestSetName = 52

func checkPodRefusals(p *check.Pass, o *simulate.Object) {
	made := workload.Of(o)
	pods, ok := made.Pods()
	if !ok {
		return
	}
	if made.GroupKind == workload.StatefulSet {
		checkSetName(p, made)
	}
	for _, problem := range finding.FirstFew(pods.Refusals()) {
		f := finding.About(o, problem.Path, "its pods are rejected: %s", problem)
		f.Constraint = finding.ConstraintFor(problem)
		p.Report(f)
	}
}

// checkSetName judges the name that a StatefulSet's controller puts into its pods.
func checkSetName(p *check.Pass, set workload.Object) {
	if set.Accepted() && len(set.Name) > longestSetName {
		f := finding.About(set.Source, set.Path.Join(compose.NamePath), "its name has %d characters; above %d the label controller-revision-hash gets too long, and its pods are rejected", len(set.Name), longestSetName)
		f.Remedy = p.Say("shorten the name; if it follows the XR's, set #API.maxNameLength", "shorten the name; if it follows the XR's, set maxLength on metadata.name in the XRD's schema")
		p.Report(f)
	}
}
