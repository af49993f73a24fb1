package simulate

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/registry/imagecontract"
)

// Container is a container of a workload. Its path starts at the object's body.
type Container struct {
	fieldpath.Field
	Object    *Object
	Namespace string
}

// Containers lists the containers of the render's workloads.
func (r *Render) Containers() []Container {
	var containers []Container
	for _, o := range r.Objects() {
		containers = append(containers, o.Containers()...)
	}
	return containers
}

// Containers lists the object's containers, if it is a workload or wraps one.
func (o *Object) Containers() []Container {
	var containers []Container
	manifest := o.Manifest()
	for _, field := range imagecontract.Containers(manifest.GroupKind, manifest.Field) {
		containers = append(containers, Container{Field: field, Object: o, Namespace: manifest.Namespace})
	}
	return containers
}
