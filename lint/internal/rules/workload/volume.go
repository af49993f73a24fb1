package workload

import (
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var workloadVolume = &check.Rule{
	ID: "workload/volume-shadowed", Severity: lint.Warning,
	Summary: "A StatefulSet's volume has the name of one of its claim templates",
	Doc:     "The controller drops the volume and mounts the claim in its place. A volume that is itself a claim of that name is only redundant, and is not reported.",
	Remedy:  "rename the volume, or remove it",
	Hooks:   check.Hooks{Object: checkShadowedVolumes},
}

func checkShadowedVolumes(p *check.Pass, o *simulate.Object) {
	set := workload.Of(o)
	if set.GroupKind != workload.StatefulSet || !set.Accepted() {
		return
	}
	pods, _ := set.Pods()
	for _, volume := range pods.Template.Items("spec", "volumes") {
		name := volume.Text("name")
		if template, shadowed := pods.ClaimTemplate(name); shadowed && volume.Text("persistentVolumeClaim", "claimName") != name {
			f := finding.About(o, volume.Path.Key("name"), "a claim template is called %q too, so this volume is never mounted", name)
			f.Related = []lint.Related{{Place: o.Place(template.Path.Key("metadata", "name")), Message: "the claim template is named here"}}
			p.Report(f)
		}
	}
}
