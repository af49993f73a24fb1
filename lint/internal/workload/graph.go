package workload

import (
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
)

type identity struct {
	kind            schema.GroupKind
	namespace, name string
}

// label is one label in a namespace. With no key it stands for all the namespace's pods.
type label struct{ namespace, key, value string }

// Graph holds the objects of one render. Its indexes are made when first needed, so that a
// rule with nothing to look at costs next to nothing. It is not safe for concurrent use.
type Graph struct {
	Objects []Object

	render      *simulate.Render
	byName      map[identity]Object
	pods        map[label][]Pods
	autoscalers map[identity]Object
	foreign     *foreign
}

// NewGraph reads a render.
func NewGraph(r *simulate.Render) *Graph {
	g := &Graph{render: r, Objects: make([]Object, len(r.Objects()))}
	for i, o := range r.Objects() {
		g.Objects[i] = Of(o)
	}
	return g
}

// Accepted lists the objects of a kind that the API server has nothing against.
func (g *Graph) Accepted(kind schema.GroupKind) []Object {
	var found []Object
	for _, o := range g.Objects {
		if o.GroupKind == kind && o.Accepted() {
			found = append(found, o)
		}
	}
	return found
}

// Find returns a rendered object.
func (g *Graph) Find(kind schema.GroupKind, namespace, name string) (Object, bool) {
	if g.byName == nil {
		g.byName = make(map[identity]Object, len(g.Objects))
		for _, o := range g.Objects {
			g.byName[identity{o.GroupKind, o.Namespace, o.Name}] = o
		}
	}
	o, ok := g.byName[identity{kind, namespace, name}]
	return o, ok
}

// Names lists the names of the rendered objects of a kind.
func (g *Graph) Names(kind schema.GroupKind) []string {
	var names []string
	for _, o := range g.Objects {
		if o.GroupKind == kind {
			names = append(names, o.Name)
		}
	}
	return names
}

// Select returns the rendered pods of a namespace that a selector matches.
func (g *Graph) Select(namespace string, selector labels.Selector) []Pods {
	if g.pods == nil {
		g.pods = map[label][]Pods{}
		for _, o := range g.Objects {
			if pods, ok := o.Pods(); ok {
				all := label{namespace: o.Namespace}
				g.pods[all] = append(g.pods[all], pods)
				for key, value := range pods.Labels() {
					g.pods[label{o.Namespace, key, value}] = append(g.pods[label{o.Namespace, key, value}], pods)
				}
			}
		}
	}
	candidates := g.pods[label{namespace: namespace}]
	requirements, _ := selector.Requirements()
	for _, q := range requirements {
		if q.Operator() == selection.Equals {
			if fewer := g.pods[label{namespace, q.Key(), q.ValuesUnsorted()[0]}]; len(fewer) < len(candidates) {
				candidates = fewer
			}
		}
	}
	var found []Pods
	for _, pods := range candidates {
		if selector.Matches(pods.Labels()) {
			found = append(found, pods)
		}
	}
	return found
}

// ScaleTarget returns the kind and the name that an autoscaler scales.
func (o Object) ScaleTarget() (schema.GroupKind, fieldpath.Field) {
	ref := o.Get("spec", "scaleTargetRef")
	return schema.FromAPIVersionAndKind(ref.Text("apiVersion"), ref.Text("kind")).GroupKind(), ref.Get("name")
}

// Count is a number of replicas, and the field that sets it, which may be missing.
type Count struct {
	N      int64
	Object Object
	Field  fieldpath.Field
}

// Replicas returns the fewest and the most pods that a workload has: its autoscaler's bounds, or its own count.
func (g *Graph) Replicas(o Object) (fewest, most Count) {
	if g.autoscalers == nil {
		g.autoscalers = map[identity]Object{}
		for _, scaler := range g.Accepted(Autoscaler) {
			kind, name := scaler.ScaleTarget()
			g.autoscalers[identity{kind, scaler.Namespace, name.Text()}] = scaler
		}
	}
	count := func(o Object, key string) Count {
		field := o.Get("spec", key)
		return Count{N: field.Int(1), Object: o, Field: field}
	}
	own := count(o, "replicas")
	// An autoscaler leaves alone what is scaled to zero.
	if scaler, ok := g.autoscalers[identity{o.GroupKind, o.Namespace, o.Name}]; ok && own.N > 0 {
		return count(scaler, "minReplicas"), count(scaler, "maxReplicas")
	}
	return own, own
}

// Later reports whether something holds in one of the composite's later renders, once the
// cluster is as the fixtures describe it.
func (g *Graph) Later(holds func(*Graph) bool) bool {
	for later := range g.render.Later() {
		if holds(NewGraph(later)) {
			return true
		}
	}
	return false
}
