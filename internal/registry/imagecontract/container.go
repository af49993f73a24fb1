package imagecontract

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

var template = []string{"spec", "template", "spec"}

// podSpecs leaves out the kinds whose templates an operator completes, since what they lack may be added.
var podSpecs = map[schema.GroupKind][]string{
	{Kind: "Pod"}:                                   {"spec"},
	{Kind: "ReplicationController"}:                 template,
	{Group: "apps", Kind: "Deployment"}:             template,
	{Group: "apps", Kind: "StatefulSet"}:            template,
	{Group: "apps", Kind: "DaemonSet"}:              template,
	{Group: "apps", Kind: "ReplicaSet"}:             template,
	{Group: "batch", Kind: "Job"}:                   template,
	{Group: "batch", Kind: "CronJob"}:               {"spec", "jobTemplate", "spec", "template", "spec"},
	{Group: "argoproj.io", Kind: "Rollout"}:         template,
	{Group: "serving.knative.dev", Kind: "Service"}: template,
}

// PodTemplate returns what holds the metadata and the spec of a workload's pods.
func PodTemplate(kind schema.GroupKind, manifest fieldpath.Field) (fieldpath.Field, bool) {
	keys, ok := podSpecs[kind]
	if !ok {
		return fieldpath.Field{}, false
	}
	return manifest.Get(keys[:len(keys)-1]...), true
}

// Containers returns a workload's containers, and then its init containers.
func Containers(kind schema.GroupKind, manifest fieldpath.Field) []fieldpath.Field {
	keys, ok := podSpecs[kind]
	if !ok {
		return nil
	}
	pod := manifest.Get(keys...)
	return slices.Concat(pod.Items("containers"), pod.Items("initContainers"))
}

// Ignores reports whether an entry selects nothing. Only an image's contract may leave out both
// name and image: elsewhere that would hold every sidecar to one program's flags.
func (c *Contract) Ignores(entry contract.RequiredContainer) bool {
	return c.Image == "" && entry.Name == "" && entry.Image == ""
}

// Selects reports whether an entry of the contract speaks of a container.
func (c *Contract) Selects(entry contract.RequiredContainer, container fieldpath.Field) bool {
	image := container.Text("image")
	return !c.Ignores(entry) &&
		(c.Image == "" || c.Image == image) &&
		(entry.Name == "" || entry.Name == container.Text("name")) &&
		(entry.Image == "" || Listed([]string{Repository(entry.Image)}, image))
}
