package bundle

import (
	"reflect"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// A bundle describes a Helm release or some manifests, whatever language its stdlib is written in.
// These objects stand in for a provisioning step that is not run. Where it is run, they lead from its
// objects back to the bundle's lines.

// releaseKey is the resource name of the Helm release.
const releaseKey = "release"

var (
	releaseValues = fieldpath.New("spec", "forProvider", "values")
	releaseChart  = fieldpath.New("spec", "forProvider", "chart")
	// wrappedManifest is where provider-kubernetes' Object holds a manifest.
	wrappedManifest = fieldpath.New("spec", "forProvider", "manifest")
)

// described returns the objects by resource name, with Fields and Texts in them.
func (g generator) described() tree {
	helm, isHelm := g.Renderer.(*Helm)
	if !isHelm {
		return g.Rendered
	}
	chart := g.dynamic(tree{"name": helm.Chart, "repository": helm.Repository, "version": helm.Version})
	return tree{releaseKey: tree{
		"apiVersion": "helm.m.crossplane.io/v1beta1", "kind": "Release",
		"metadata": tree{"name": g.field(".metadata.name")},
		"spec":     tree{"forProvider": tree{"chart": chart, "values": g.Rendered}},
	}}
}

// StandIn takes a stdlib's other steps to add objects of their own, and to leave the service's alone.
func (g generator) StandIn(name string) *composition.StandIn {
	i := slices.IndexFunc(g.Pipeline, func(s Step) bool { return s.Name == name })
	if !g.Pipeline[i].builtIn() {
		return nil
	}
	provisions := name == Provisioning && g.Renderer != nil
	standIn := &composition.StandIn{Consequence: "the objects that it adds are not checked"}
	if provisions {
		standIn.Consequence = "what the bundle's renderer describes is checked in its place, without what the stdlib adds or changes"
	}
	if g.isPlaceholder(g.Pipeline[i]) {
		standIn.Cause = "no available stdlib has it"
		standIn.Remedy = "name a stdlib that has the step, and that can be fetched"
	}
	standIn.Apply = func(xr renderer.Object, state *step.State) {
		state.Incomplete = true
		state.ReadinessUnknown = true
		state.Desired.Open = true
		state.OpenContext()
		if !provisions {
			return
		}
		for key, template := range g.described() {
			object, _ := evaluate(template, xr)
			state.Resources[key] = step.Desired{Object: step.CarryObject(object.(tree)), Ready: renderer.Unspecified, Trace: describedTrace{g, key}}
		}
	}
	return standIn
}

// Origin finds the field in a described object, if it has the same value there, or is absent from both.
func (g generator) Origin(xr renderer.Object, name string, object renderer.Object, path fieldpath.Path) (step.Origin, bool) {
	described := g.described()
	if inner, _ := wrappedManifest.Get(object); path.HasPrefix(wrappedManifest) && object["kind"] == "Object" {
		object, _ = inner.(tree)
		path = path[len(wrappedManifest):]
	}
	// A stdlib may choose other resource names.
	for _, key := range slices.Concat([]string{name}, sortedKeys(described)) {
		value, _ := evaluate(described[key], xr)
		own, _ := value.(tree)
		if own != nil && g.isSameObject(own, object, key == name) {
			return describedTrace{g, key}.Origin(path), g.gives(own, object, path)
		}
	}
	return step.Origin{}, false
}

func (g generator) isSameObject(own, composed renderer.Object, sameKey bool) bool {
	_, isHelm := g.Renderer.(*Helm)
	sameName := fieldpath.Text(own, "metadata", "name") == fieldpath.Text(composed, "metadata", "name")
	return own["kind"] == composed["kind"] && (isHelm || sameKey || sameName)
}

// gives reports whether a field of a composed object is the bundle's doing.
func (g generator) gives(own, composed renderer.Object, path fieldpath.Path) bool {
	if _, isHelm := g.Renderer.(*Helm); isHelm && !path.HasPrefix(releaseValues) && !path.HasPrefix(releaseChart) {
		return false
	}
	ours, _ := path.Get(own)
	theirs, _ := path.Get(composed)
	switch ours.(type) {
	case tree, []any:
		return reflect.TypeOf(ours) == reflect.TypeOf(theirs)
	}
	return reflect.DeepEqual(step.Carry(ours), theirs)
}

// describedTrace leads from a described object to the bundle's lines.
type describedTrace struct {
	generator
	key string
}

func (t describedTrace) Origin(path fieldpath.Path) step.Origin {
	within := fieldpath.New(t.key).Join(path)
	if _, isHelm := t.Renderer.(*Helm); isHelm {
		if !path.HasPrefix(releaseValues) {
			return t.originAt(chartField(path))
		}
		within = path[len(releaseValues):]
	}
	written := rendererPath.Key(t.Renderer.body()).Join(within)
	for i, m := range t.Renderer.mappings() {
		root, _ := t.Renderer.root(m) // a bundle with such an error has no renderer
		target, _ := parsePath(strings.Trim(m.Target, "."))
		target = root.Join(target)
		at := mappingsPath.Index(i)
		if within.HasPrefix(target) {
			field := t.field(m.ClaimPath)
			return step.Origin{Value: t.Place(at.Key("claimPath")), Label: t.Place(at.Key("target")), Computed: true, Unknown: field.Unknown}
		}
		if target.HasPrefix(within) && t.value(written) == nil {
			return t.originAt(at.Key("target"))
		}
	}
	return t.originAt(written)
}

// chartField returns the field of the bundle that a field of the release comes from.
func chartField(path fieldpath.Path) fieldpath.Path {
	if !path.HasPrefix(releaseChart) || len(path) == len(releaseChart) {
		return rendererPath
	}
	if key := path[len(releaseChart)].Key; key != "name" {
		return rendererPath.Key(key)
	}
	return rendererPath.Key("chart")
}

func (t describedTrace) originAt(path fieldpath.Path) step.Origin {
	text, _ := t.value(path).(string)
	origin := step.Origin{Value: t.Place(path), Label: t.doc.KeyPlace(path), Spelt: step.Placeholder(text) != ""}
	for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
		origin.Computed = true
		origin.Unknown = origin.Unknown || t.field(ClaimPath(match[1])).Unknown
	}
	return origin
}

func (t describedTrace) NamePlace() source.Place  { return t.Origin(nil).Label }
func (t describedTrace) ReadyPlace() source.Place { return t.NamePlace() }
func (t describedTrace) Check() step.Check        { return step.OwnCheck }
