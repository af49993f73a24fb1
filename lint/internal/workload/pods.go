// Package workload reads how rendered objects relate: which pods a selector finds, where a
// route leads, and what a pod refers to. It reads bodies as they were written, and takes a
// malformed part for an absent one.
package workload

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/registry/imagecontract"
	"github.com/cuegate/cuegate/internal/simulate"
)

// The kinds that are read here.
var (
	Deployment     = schema.GroupKind{Group: "apps", Kind: "Deployment"}
	StatefulSet    = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}
	ReplicaSet     = schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}
	Controller     = schema.GroupKind{Kind: "ReplicationController"}
	rollout        = schema.GroupKind{Group: "argoproj.io", Kind: "Rollout"}
	Service        = schema.GroupKind{Kind: "Service"}
	Secret         = schema.GroupKind{Kind: "Secret"}
	ConfigMap      = schema.GroupKind{Kind: "ConfigMap"}
	Claim          = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	ServiceAccount = schema.GroupKind{Kind: "ServiceAccount"}
	Autoscaler     = schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}
	Budget         = schema.GroupKind{Group: "policy", Kind: "PodDisruptionBudget"}
	NetworkPolicy  = schema.GroupKind{Group: "networking.k8s.io", Kind: "NetworkPolicy"}
	Ingress        = schema.GroupKind{Group: "networking.k8s.io", Kind: "Ingress"}
)

// Object is what a rendered object brings into being: itself, or the manifest that it wraps.
type Object struct {
	simulate.Manifest
	Source *simulate.Object
}

// Of reads a rendered object.
func Of(o *simulate.Object) Object { return Object{Manifest: o.Manifest(), Source: o} }

// Accepted reports whether the API server has nothing against the object. What it refuses
// has a finding already, and may not mean what it seems to.
func (o Object) Accepted() bool {
	return o.Source.Verdict.Stored != nil && o.Source.Unwrapped().Verdict.Stored != nil
}

// BuiltIn reports whether the kind is one of the Kubernetes project's.
func (o Object) BuiltIn() bool {
	return !strings.Contains(o.GroupKind.Group, ".") || strings.HasSuffix(o.GroupKind.Group, ".k8s.io")
}

// Pods are those that one object makes.
type Pods struct {
	Owner Object
	// Template holds their metadata and spec.
	Template fieldpath.Field
}

// Pods returns the pods of an object that makes some.
func (o Object) Pods() (Pods, bool) {
	template, ok := imagecontract.PodTemplate(o.GroupKind, o.Field)
	return Pods{Owner: o, Template: template}, ok
}

// Containers lists the containers, init containers last.
func (p Pods) Containers() []fieldpath.Field {
	return imagecontract.Containers(p.Owner.GroupKind, p.Owner.Field)
}

// Labels returns the pods' labels.
func (p Pods) Labels() labels.Set { return textMap(p.Template.Get("metadata", "labels")) }

// Port returns the number of the containers' port with a name.
func (p Pods) Port(name string) (int64, bool) {
	for _, container := range p.Containers() {
		for _, port := range container.Items("ports") {
			if port.Text("name") == name {
				return port.Get("containerPort").Int(0), true
			}
		}
	}
	return 0, false
}

// Scales reports whether the kind is a workload with spec.replicas.
func Scales(kind schema.GroupKind) bool {
	return kind == Deployment || kind == StatefulSet || kind == ReplicaSet || kind == Controller || kind == rollout
}

func textMap(f fieldpath.Field) map[string]string {
	fields, _ := f.Value.(map[string]any)
	texts := make(map[string]string, len(fields))
	for key, value := range fields {
		texts[key], _ = value.(string)
	}
	return texts
}

// Selector reads a label selector. One that is malformed selects nothing.
func Selector(f fieldpath.Field) labels.Selector {
	if f.Get("matchExpressions").Value == nil {
		return labels.SelectorFromValidatedSet(textMap(f.Get("matchLabels")))
	}
	var typed metav1.LabelSelector
	fields, _ := f.Value.(map[string]any)
	if runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &typed) == nil {
		if selector, err := metav1.LabelSelectorAsSelector(&typed); err == nil {
			return selector
		}
	}
	return labels.Nothing()
}

// PodSelector returns the selector of a Service, a budget or a network policy, and its field.
// It is nil for any other object, and for one that selects no pods by design.
func (o Object) PodSelector() (labels.Selector, fieldpath.Field) {
	switch o.GroupKind {
	case Service:
		if f := o.Get("spec", "selector"); f.Value != nil && !f.IsEmpty() && o.Text("spec", "type") != "ExternalName" {
			return labels.SelectorFromValidatedSet(textMap(f)), f
		}
	case Budget:
		if f := o.Get("spec", "selector"); f.Value != nil {
			return Selector(f), f
		}
	case NetworkPolicy:
		f := o.Get("spec", "podSelector")
		return Selector(f), f
	}
	return nil, fieldpath.Field{}
}

// ClaimSpecs returns the spec of a claim, or those of the claims that a workload makes.
func (o Object) ClaimSpecs() []fieldpath.Field {
	if o.GroupKind == Claim {
		return []fieldpath.Field{o.Get("spec")}
	}
	pods, ok := o.Pods()
	if !ok {
		return nil
	}
	var specs []fieldpath.Field
	for _, template := range o.Items("spec", "volumeClaimTemplates") {
		specs = append(specs, template.Get("spec"))
	}
	for _, volume := range pods.Template.Items("spec", "volumes") {
		if spec := volume.Get("ephemeral", "volumeClaimTemplate", "spec"); spec.Written {
			specs = append(specs, spec)
		}
	}
	return specs
}
