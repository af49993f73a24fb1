package rules

import (
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cuegate/cuegate/internal/check"
	"github.com/cuegate/cuegate/internal/stage"
	"github.com/cuegate/cuegate/internal/workload"
	"github.com/cuegate/cuegate/lint"
)

var workloadPods = &check.Rule{
	ID: "workload/pods-refused", Severity: lint.Warning,
	Summary: "The API server accepts a workload, and refuses the pods that it makes",
	Doc: "Kubernetes asks more of a pod than of a template: no space around an image, for one. " +
		"A StatefulSet's name goes into a label of its pods, with a hash, which leaves room for 52 characters.",
	Remedy: "change the value, or narrow #Spec so that it cannot arise",
	Hooks:  check.Hooks{Object: checkPodRefusals},
}

// longestSetName leaves room in a label's value for a dash and a hash of up to ten characters.
const longestSetName = 52

func checkPodRefusals(p *check.Pass, o *stage.Object) {
	made := workload.Of(o)
	pods, ok := made.Pods()
	if !ok {
		return
	}
	if made.GroupKind == workload.StatefulSet {
		checkSetNames(p, made)
	}
	for _, problem := range firstFew(pods.Refusals()) {
		p.Report(check.About(o, problem.Path, "its pods are refused: %s", problem))
	}
}

// checkSetNames judges the names that a StatefulSet's controller puts into its pods.
func checkSetNames(p *check.Pass, set workload.Object) {
	if set.Accepted() && len(set.Name) > longestSetName {
		f := check.About(set.Source, set.Path.Join(namePath), "its name has %d characters; above %d the label controller-revision-hash gets too long, and its pods are refused", len(set.Name), longestSetName)
		f.Remedy = "shorten the name; if it follows the composite's, set #API.maxNameLength"
		p.Report(f)
	}
	// The server refuses the set for this too, but speaks of a mount or a volume.
	for _, template := range firstFew(set.Items("spec", "volumeClaimTemplates")) {
		if name := template.Get("metadata", "name"); name.Text() != "" && len(validation.IsDNS1123Label(name.Text())) > 0 {
			f := check.About(set.Source, name.Path, "the claim template's name %q cannot name a volume, so no pod can have it or mount it", name.Text())
			f.Remedy = "use up to 63 lower-case letters, digits and dashes, here and in the mounts"
			p.Report(f)
		}
	}
}
