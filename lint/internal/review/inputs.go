package review

import (
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
)

// XR is one that may exist: its spec is as the base's CRD stores it.
type composite struct {
	origin  simulate.Origin
	input   renderer.Input
	cluster []renderer.Object
	// before is the base's render of it, where that is at hand.
	before *simulate.Render
	// isOutdated is set where the head rejects it. Its owner has to edit it, so only what is deleted until then counts.
	isOutdated bool
}

// XRs returns those of both sides' fixtures, then generated ones, each once.
func (c *comparison) composites() []composite {
	var all []composite
	seen := map[string]bool{}
	add := func(one composite) {
		one.input.Required = nil
		key, _ := json.Marshal([]any{one.input, one.cluster}) // they were JSON before
		if !seen[string(key)] {
			seen[string(key)] = true
			all = append(all, one)
		}
	}
	for _, r := range fixtureRenders(c.old) {
		add(composite{origin: r.Origin, input: r.Input, cluster: r.Cluster, before: r})
	}
	validFor := []*simulate.Module{c.old}
	if c.apiBreaks { // otherwise, a refusal by the head is news
		validFor = append(validFor, c.head)
	}
	for _, one := range slices.Concat(fromRenders(fixtureRenders(c.head)), c.generated(validFor...)) {
		// What only the head knows of, no XR has yet.
		spec, refusals := admit(c.old, one.input)
		if len(refusals) > 0 {
			one.input.Spec = runtime.DeepCopyJSON(one.input.Spec)
			for _, refusal := range refusals {
				if refusal.Unknown {
					carry(one.input.Spec, nil, refusal.Path)
				}
			}
			spec, refusals = admit(c.old, one.input)
		}
		one.input.Spec = spec
		if len(refusals) == 0 {
			add(one)
		}
	}
	return all
}

// fixtureRenders returns the fixtures' own renders that succeed.
func fixtureRenders(m *simulate.Module) []*simulate.Render {
	return slices.DeleteFunc(slices.Clone(m.Renders()), func(r *simulate.Render) bool { return r.FirstPass || r.Err != nil })
}

func fromRenders(renders []*simulate.Render) (all []composite) {
	for _, r := range renders {
		all = append(all, composite{origin: r.Origin, input: r.Input, cluster: r.Cluster})
	}
	return all
}

// admit returns the spec with the defaults of the module's CRD, or why that refuses it.
func admit(m *simulate.Module, in renderer.Input) (renderer.Object, []inputs.Refusal) {
	stored, refusals := m.Gate().Admit(inputs.Manifest(m.XRD.API, in.Name, in.Namespace, in.Spec))
	spec, _ := stored["spec"].(renderer.Object)
	return spec, refusals
}

// migrated returns a spec that the head refuses as its owner would fix it, going by how the
// author fixed the fixture. Nothing else is taken from that.
func (c *comparison) migrated(in renderer.Input, refusals []inputs.Refusal, fixture renderer.Input) renderer.Input {
	in.Spec = runtime.DeepCopyJSON(in.Spec)
	_, additions := admit(c.old, fixture)
	for _, refusal := range slices.Concat(refusals, slices.DeleteFunc(additions, func(r inputs.Refusal) bool { return !r.Unknown })) {
		carry(in.Spec, runtime.DeepCopyJSON(fixture.Spec), refusal.Path)
	}
	return in
}

// carry makes the field at an XR's path in one spec what it is in another, or absent.
func carry(to, from renderer.Object, path fieldpath.Path) {
	for len(path) > 0 && path[len(path)-1].IsIndex {
		path = path[:len(path)-1]
	}
	if len(path) < 2 || path[0].Key != "spec" {
		return
	}
	parent, _ := path[1 : len(path)-1].Get(to)
	if fields, ok := parent.(renderer.Object); ok {
		key := path[len(path)-1].Key
		value, isPresent := path[1:].Get(from)
		fields[key] = value
		if !isPresent {
			delete(fields, key)
		}
	}
}

// running returns what Crossplane observes once a render's objects exist. What the input says
// of one, such as its status, stands.
func running(r *simulate.Render) map[string]renderer.Object {
	observed := map[string]renderer.Object{}
	for _, o := range r.Objects() {
		if o.Held {
			continue
		}
		observed[o.Key] = maps.Clone(o.Sent)
		if o.Verdict.Stored != nil {
			observed[o.Key] = o.Verdict.Stored.Object()
		}
	}
	for key, given := range r.Input.Observed {
		observed[key] = fieldpath.Merge(observed[key], given)
	}
	return observed
}
