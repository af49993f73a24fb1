package controller

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/lifecycle"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var controllerJob = &check.Rule{
	ID: "controller/job-reruns", Severity: lint.Warning,
	Summary: "A finished Job is cleaned up, and so runs again",
	Doc:     "Kubernetes deletes the Job after its time to live, and Crossplane creates whatever is missing. An API that remembers that the Job has run is not reported.",
	Remedy:  "remove ttlSecondsAfterFinished; for work that is meant to repeat, use a CronJob",
	Hooks:   check.Hooks{Object: checkJob},
}

func checkJob(p *check.Pass, source *simulate.Object) {
	o := workload.Of(source)
	if o.GroupKind != (schema.GroupKind{Group: "batch", Kind: "Job"}) || !o.Accepted() {
		return
	}
	ttl := o.Get("spec", "ttlSecondsAfterFinished")
	if ttl.Value != nil && lifecycle.Recreates(source) {
		p.Report(finding.About(source, ttl.Path, "it is deleted %d seconds after it finishes, and then created again, so it runs over and over", ttl.Int(0)))
	}
}
