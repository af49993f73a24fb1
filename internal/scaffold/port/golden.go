package port

import (
	"maps"
	"slices"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/environment"
	"github.com/cuegate/cuegate/internal/scaffold/cuetext"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/fixture"
)

// expectation returns a golden or, where a part of the render cannot be known offline, the rest of it as a want.cue.
func (p *porter) expectation(r fixture.Render, cluster []renderer.Object) (txtar.File, error) {
	result := p.asModule(r, cluster)
	if len(r.Result.Gaps) == 0 || !r.Result.IsPartial() {
		data, err := fixture.Golden(result)
		return txtar.File{Name: "want.yaml", Data: data}, err
	}
	gap := r.Result.Gaps[0]
	loss := Loss{Place: gap.Place, Message: "complete goldens: " + gap.Message}
	if !slices.Contains(p.Lost, loss) {
		p.Lost = append(p.Lost, loss)
	}
	resources := renderer.Object{}
	for key, resource := range result.Resources {
		resources[key] = renderer.Object{"object": knownPart(r.Result, fieldpath.New("resources", key, "object"), resource.Object)}
	}
	text := "resources: " + cuetext.Data(resources)
	if len(resources) == 0 {
		text = "resources: struct.MinFields(1)"
	}
	data, err := cuetext.Source("// This is only what could be rendered offline.\n" + text + "\n")
	return txtar.File{Name: "want.cue", Data: data}, err
}

// knownPart leaves out each field that is unknown, and each list that has such a part.
func knownPart(result *renderer.Result, at fieldpath.Path, fields renderer.Object) renderer.Object {
	known := renderer.Object{}
	for key, value := range fields {
		if inner, isMap := value.(renderer.Object); isMap {
			if part := knownPart(result, at.Key(key), inner); len(part) > 0 {
				known[key] = part
			}
			continue
		}
		certain := true
		fieldpath.Walk(value, func(below fieldpath.Path, _ any) bool {
			certain = certain && !result.IsUnknown(at.Key(key).Join(below))
			return certain
		})
		if certain {
			known[key] = value
		}
	}
	return known
}

// asModule returns a Composition's result as a module that does the same would give it.
func (p *porter) asModule(r fixture.Render, cluster []renderer.Object) *renderer.Result {
	result := &renderer.Result{
		Resources: map[string]renderer.Resource{}, Status: maps.Clone(r.Result.Status), Requirements: maps.Clone(r.Result.Requirements),
		Conditions: r.Result.Conditions,
	}
	unobserved := p.unobserved(r, cluster)
	for key, resource := range r.Result.Resources {
		if first, ok := unobserved[key]; ok {
			resource.Object = withIdentityOf(first.Object, resource.Object)
		}
		resource.Object = compose.WithoutEmptyMetadata(resource.Object)
		if resource.Ready != renderer.Ready || p.waits && r.Result.Ready == renderer.NotReady {
			resource.Ready = renderer.NotReady
		}
		result.Resources[key] = resource
	}
	// #Pipeline has a step for these.
	maps.DeleteFunc(result.Requirements, func(_ string, q renderer.Requirement) bool { return q.Kind == environment.Kind })
	delete(result.Status, "conditions")
	if len(result.Status) == 0 {
		result.Status = nil
		if p.writesStatus {
			result.Status = renderer.Object{}
		}
	}
	return result
}

// unobserved returns what the XR of a render is given before its objects exist, where some do.
func (p *porter) unobserved(r fixture.Render, cluster []renderer.Object) map[string]renderer.Resource {
	if len(r.Input.Observed) == 0 {
		return nil
	}
	in := r.Input
	in.Observed = nil
	first := p.old.Reconcile(simulate.Origin{Generated: true}, in, cluster)
	if first.Err != nil {
		return nil
	}
	return first.Result.Resources
}

// withIdentityOf undoes patch-and-transform's copying of a live object's name and namespace. Crossplane keeps both anyway.
func withIdentityOf(first, object renderer.Object) renderer.Object {
	written, _ := object["metadata"].(renderer.Object)
	metadata := renderer.Object{}
	maps.Copy(metadata, written)
	for _, key := range []string{"name", "namespace"} {
		if fieldpath.Text(first, "metadata", key) == "" {
			delete(metadata, key)
		}
	}
	object = maps.Clone(object)
	object["metadata"] = metadata
	return object
}
