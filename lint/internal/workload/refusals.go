package workload

import (
	"maps"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Refusals returns what the API server has against the pods of a built-in workload that it
// accepted. The paths lead from the workload.
func (p Pods) Refusals() []apiserver.Problem {
	source := p.Owner.Source.Unwrapped()
	if source.Kind.Status != apiserver.BuiltIn || !p.Owner.Accepted() || !p.riskier() {
		return nil
	}
	refusals := source.Server.Apply(p.pod(), nil).Refusals
	for i, problem := range refusals {
		refusals[i] = apiserver.Problem{Path: p.Template.Path.Join(problem.Path), Class: problem.Class, Message: problem.Message, Form: problem.Form}
	}
	return refusals
}

// riskier reports whether the template uses something that Kubernetes defaults, validates or admits only
// in a pod. Applying a pod for every template would double what a workload costs to judge.
func (p Pods) riskier() bool {
	spec := p.Template.Get("spec")
	found := spec.Get("hostNetwork").Value == true
	for _, key := range []string{"resources", "schedulingGates", "priority", "preemptionPolicy", "overhead"} {
		found = found || spec.Get(key).Written
	}
	for _, key := range []string{"affinity", "topologySpreadConstraints"} {
		fieldpath.Walk(spec.Get(key).Value, func(_ fieldpath.Path, value any) bool {
			found = found || fieldpath.Root(value).Get("matchLabelKeys").Written
			return !found
		})
	}
	return found || slices.ContainsFunc(p.Containers(), func(container fieldpath.Field) bool {
		return container.Text("image") != strings.TrimSpace(container.Text("image"))
	})
}

// pod returns a pod as the controller and the default admission plugins complete it.
func (p Pods) pod() renderer.Object {
	written, _ := p.Template.Get("spec").Value.(renderer.Object)
	spec := renderer.Object{}
	maps.Copy(spec, written)
	if p.Template.Text("spec", "serviceAccountName") == "" {
		spec["serviceAccountName"] = "default"
	}
	if p.Owner.GroupKind == StatefulSet {
		delete(spec, "hostname")
		delete(spec, "subdomain")
		var volumes []any
		for _, volume := range p.Volumes() {
			volumes = append(volumes, volume.Value)
		}
		claimed := map[string]bool{}
		for _, template := range p.Owner.Items("spec", "volumeClaimTemplates") {
			if name := template.Text("metadata", "name"); !claimed[name] {
				claimed[name] = true
				volumes = append(volumes, renderer.Object{"name": name, "persistentVolumeClaim": renderer.Object{"claimName": name}})
			}
		}
		if volumes != nil {
			spec["volumes"] = volumes
		}
	}
	metadata := renderer.Object{"name": "pod"}
	for _, key := range []string{"labels", "annotations"} {
		if value := p.Template.Get("metadata", key).Value; value != nil {
			metadata[key] = value
		}
	}
	return renderer.Object{"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}
}
