package simulate

import (
	"cmp"
	"slices"
	"sync"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
)

// Origin says where a render's input came from.
type Origin struct {
	// Fixture and File name the fixture that gave it, or that it was derived from.
	Fixture, File string
	// Step is 0 in a fixture without steps.
	Step int
	// FirstPass marks the first call for a new composite: nothing observed or delivered.
	FirstPass bool
	// Generated marks an input that nobody wrote.
	Generated bool
}

// Render is the module's answer to one input. Rules must not change it.
type Render struct {
	Origin
	Module *Module
	// Input has the CRD's defaults, and the required objects that were delivered.
	Input renderer.Input
	// Cluster holds the objects that requirements could select from.
	Cluster []renderer.Object
	// Exactly one of Result and Err is set.
	Result *renderer.Result
	Err    *renderer.Failure
	// Objects sends each resource, held ones too, through Crossplane and the API server.
	// They are in key order.
	Objects func() []*Object

	later laterRenders
}

// Render makes one call of the function with the input as given.
func (m *Module) Render(origin Origin, in renderer.Input) *Render {
	var result *renderer.Result
	var failure *renderer.Failure
	if skipped := m.guardedRender(origin, in, func() { result, failure = m.Renderer.Render(in) }); skipped != nil {
		failure = skipped
	}
	return m.rendered(origin, in, nil, result, failure)
}

// Reconcile renders, and renders again with what the requirements select from cluster.
func (m *Module) Reconcile(origin Origin, in renderer.Input, cluster []renderer.Object) *Render {
	var result *renderer.Result
	var delivered map[string][]renderer.Object
	var failure *renderer.Failure
	if skipped := m.guardedRender(origin, in, func() { result, delivered, failure = m.Renderer.Reconcile(in, cluster) }); skipped != nil {
		failure = skipped
	}
	in.Required = delivered
	return m.rendered(origin, in, cluster, result, failure)
}

func (m *Module) rendered(origin Origin, in renderer.Input, cluster []renderer.Object, result *renderer.Result, failure *renderer.Failure) *Render {
	m.collectSecrets(origin, in, cluster, result)
	return m.newRender(origin, in, cluster, result, failure)
}

func (m *Module) newRender(origin Origin, in renderer.Input, cluster []renderer.Object, result *renderer.Result, err *renderer.Failure) *Render {
	r := &Render{Origin: origin, Module: m, Input: in, Cluster: cluster, Result: result, Err: err}
	r.Objects = sync.OnceValue(r.admit)
	return r
}

// Composite identifies the composite, with stand-ins for what the input leaves out.
func (r *Render) Composite() compose.Composite {
	if r.Result != nil && r.Result.Composite != nil {
		xr := fieldpath.Root(r.Result.Composite)
		owner := compose.Composite{APIVersion: xr.Text("apiVersion"), Kind: xr.Text("kind"), Name: xr.Text("metadata", "name"), Namespace: xr.Text("metadata", "namespace")}
		return owner.WithLabels(xr.Get("metadata", "labels").Value)
	}
	api := contract.API{Group: "example.com", Version: "v1", Kind: "Composite"}
	if r.Module.XRD != nil {
		api = r.Module.XRD.API
	} else {
		api.Scope = r.Module.Scope
	}
	owner := compose.Composite{APIVersion: api.APIVersion(), Kind: api.Kind, Name: cmp.Or(r.Input.Name, inputs.DefaultName)}
	if api.Scope != contract.ScopeCluster {
		owner.Namespace = cmp.Or(r.Input.Namespace, inputs.DefaultNamespace)
	}
	return owner
}

// Object returns the object under a resource key, or nil.
func (r *Render) Object(key string) *Object {
	objects := r.Objects()
	if i, found := slices.BinarySearchFunc(objects, key, func(o *Object, key string) int { return cmp.Compare(o.Key, key) }); found {
		return objects[i]
	}
	return nil
}

func (r *Render) admit() []*Object {
	objects := r.shape()
	r.Module.cluster.judge(objects)
	return objects
}

func (r *Render) shape() []*Object {
	if r.Result == nil {
		return nil
	}
	owner := r.Composite()
	var objects []*Object
	for i, resources := range []map[string]renderer.Resource{r.Result.Resources, r.Result.Held} {
		for key, resource := range resources {
			// The cluster has a value for each field that is ceded, so the object is valid only with those.
			if whole := r.Result.Unceded[key]; whole != nil {
				resource.Object = whole
			}
			objects = append(objects, &Object{
				Render: r, Key: key, Ready: resource.Ready, Held: i == 1, Body: resource.Object,
				Sent: compose.Shape(resource.Object, key, owner), GroupKind: compose.GroupKind(resource.Object),
			})
		}
	}
	slices.SortFunc(objects, func(a, b *Object) int { return cmp.Compare(a.Key, b.Key) })
	return objects
}
