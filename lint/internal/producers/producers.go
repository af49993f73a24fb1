// Package producers answers, for one render, who makes a Secret, a ConfigMap or another object
// of the core group, and with which keys.
package producers

import (
	"cmp"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/registry/imagecontract"
	"github.com/cuegate/cuegate/internal/simulate"
)

// The kinds that have keys.
const (
	Secret    = "Secret"
	ConfigMap = "ConfigMap"
)

// Target is an object of the core group.
type Target struct{ Kind, Namespace, Name string }

// Producer is one thing that writes a target, or vouches for it.
type Producer struct {
	Target
	// Object is the rendered object. NamePath leads, in its body, to the target's name, and
	// KeysPath to where a key would be added.
	Object             *simulate.Object
	NamePath, KeysPath fieldpath.Path
	// Declared is the entry of #Requires. Neither it nor Object is set for what a requirement
	// delivered, or Kubernetes puts into every namespace.
	Declared *imagecontract.Object

	// Creates is false for a producer that only adds keys to what another made.
	Creates bool
	// Keys holds the keys that are known, each as Set or Empty. Open says that there may be others.
	Keys map[string]Presence
	Open bool

	// reaches, if set, replaces Namespace: it says which namespaces get the target.
	reaches func(namespace string) bool
}

// Presence is what is known of a key. Greater is more present.
type Presence int

// A key is Missing, there with an Empty value, Possible where a producer does not list its keys, or Set.
const (
	Missing Presence = iota
	Empty
	Possible
	Set
)

// Supply is all that produces one target.
type Supply struct {
	Producers []Producer
	// contracted is set where fluxlint-contract.yaml or an image's contract names the target.
	contracted bool
}

// Exists reports whether something creates the target, or #Requires declares it.
func (s Supply) Exists() bool {
	return slices.ContainsFunc(s.Producers, func(p Producer) bool { return p.Creates })
}

// Dangling reports whether nothing accounts for a reference to the target. One that a contract
// names does not dangle: the component rules report it if it has no producer.
func (s Supply) Dangling() bool { return !s.Exists() && !s.contracted }

// Key tells whether the target has a key.
func (s Supply) Key(key string) Presence {
	presence := Missing
	for _, p := range s.Producers {
		known, listed := p.Keys[key]
		if !listed && p.Open {
			known = Possible
		}
		presence = max(presence, known)
	}
	return presence
}

// Index holds the producers of one render. Make it once for the render, not for each object.
type Index struct {
	render *simulate.Render
	// rendered and existing are keyed with no namespace.
	rendered, existing map[Target][]Producer
	declared           []imagecontract.Object
	contracted         map[Target]bool
	later              map[*simulate.Render]*Index
}

// Of returns the producers of a render. The index is not safe for concurrent use.
func Of(r *simulate.Render) *Index {
	x := &Index{
		render: r, rendered: map[Target][]Producer{}, existing: map[Target][]Producer{}, contracted: map[Target]bool{},
		declared: r.Module.Contracts().Requires.Objects(), later: map[*simulate.Render]*Index{},
	}
	add := func(into map[Target][]Producer, p Producer) {
		key := Target{Kind: p.Kind, Name: p.Name}
		into[key] = append(into[key], p)
	}
	for _, o := range r.Objects() {
		for _, p := range Written(o) {
			add(x.rendered, p)
		}
	}
	for _, p := range slices.Concat(inEveryNamespace, delivered(r)) {
		add(x.existing, p)
	}
	for _, use := range r.Uses() {
		for _, o := range use.Objects() {
			x.contracted[Target{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}] = true
		}
	}
	return x
}

// Find returns what produces a target. If the render has no producer, or none that gives each
// of the keys a value, those of the composite's later renders count too.
func (x *Index) Find(target Target, keys ...string) Supply {
	supply := Supply{Producers: x.find(target), contracted: x.contracted[target] || x.contracted[Target{Kind: target.Kind, Name: target.Name}]}
	enough := func() bool {
		return supply.Exists() && !slices.ContainsFunc(keys, func(key string) bool { return supply.Key(key) < Possible })
	}
	if enough() || x.render.Generated && !x.mayArrive(target) {
		return supply
	}
	for later := range x.render.Later() {
		if x.later[later] == nil {
			x.later[later] = Of(later)
		}
		supply.Producers = append(supply.Producers, x.later[later].find(target)...)
		if enough() {
			break
		}
	}
	return supply
}

// mayArrive spares the many generated inputs their later renders, where no fixture shows
// that a target of this kind can come late.
func (x *Index) mayArrive(target Target) bool {
	for _, q := range x.render.Result.Requirements {
		if q.Kind == target.Kind && (q.MatchName == "" || q.MatchName == target.Name) {
			return true
		}
	}
	return slices.ContainsFunc(x.render.Module.Late(), func(o *simulate.Object) bool {
		return slices.ContainsFunc(Written(o), func(p Producer) bool { return p.Kind == target.Kind })
	})
}

// Names lists the rendered targets of a kind, for "did you mean".
func (x *Index) Names(kind string) []string {
	var names []string
	for target := range x.rendered {
		if target.Kind == kind {
			names = append(names, target.Name)
		}
	}
	slices.Sort(names)
	return names
}

// find prefers what the module creates: a wildcard in #Requires must not hide a key that it lacks.
func (x *Index) find(target Target) []Producer {
	inNamespace := func(from map[Target][]Producer) []Producer {
		return slices.DeleteFunc(slices.Clone(from[Target{Kind: target.Kind, Name: target.Name}]), func(p Producer) bool {
			if p.reaches != nil {
				return !p.reaches(target.Namespace)
			}
			return p.Namespace != target.Namespace && p.Namespace != "" && target.Namespace != ""
		})
	}
	found := inNamespace(x.rendered)
	if (Supply{Producers: found}).Exists() {
		return found
	}
	for i, entry := range x.declared {
		namespace := cmp.Or(entry.Namespace, x.render.Composite().Namespace, "*")
		if entry.Kind == target.Kind && imagecontract.Wildcard(entry.Name, target.Name) && (target.Namespace == "" || imagecontract.Wildcard(namespace, target.Namespace)) {
			p := Producer{Target: target, Declared: &x.declared[i], Creates: true, Open: len(entry.Keys) == 0}
			p.add(entry.Keys...)
			found = append(found, p)
		}
	}
	return append(found, inNamespace(x.existing)...)
}

func (p *Producer) add(keys ...string) {
	if p.Keys == nil {
		p.Keys = map[string]Presence{}
	}
	for _, key := range keys {
		p.Keys[key] = Set
	}
}

var inEveryNamespace = []Producer{
	{Target: Target{Kind: ConfigMap, Name: "kube-root-ca.crt"}, Creates: true, Keys: map[string]Presence{"ca.crt": Set}},
	{Target: Target{Kind: "ServiceAccount", Name: "default"}, Creates: true},
}

// delivered returns the objects that the module asked Crossplane for, and got. A fixture need
// not spell out all their keys.
func delivered(r *simulate.Render) []Producer {
	var found []Producer
	for _, objects := range r.Input.Required {
		for _, object := range objects {
			if body := fieldpath.Root(object); body.Text("apiVersion") == "v1" {
				p := plain(Target{Kind: body.Text("kind"), Namespace: body.Text("metadata", "namespace"), Name: body.Text("metadata", "name")}, body)
				p.Open = true
				found = append(found, p)
			}
		}
	}
	return found
}
