// Package pipelines compares the renderer of Compositions with Crossplane and the real functions.
package pipelines

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

var (
	seed         = flag.Uint64("seed", 1, "the seed of the generated Compositions")
	compositions = flag.Int("compositions", 500, "how many Compositions to generate")
)

const (
	inputsEach     = 3
	nameAnnotation = "crossplane.io/composition-resource-name"
)

func TestPipelinesAgreeWithTheRealFunctions(t *testing.T) {
	crossplane := harness.StartRenderer(t, templating, patching, environments)
	var rendered, failed atomic.Int64
	t.Run("generated", func(t *testing.T) {
		for i := range *compositions {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				t.Parallel()
				g := generator{rand.New(rand.NewPCG(*seed, uint64(i)))}
				api := newAPI(t, g.composition(), pick(g, "Namespaced", "Cluster", "LegacyCluster"))
				for range inputsEach {
					in := g.input(api.namespace())
					if api.compare(t, crossplane, in, g.cluster()) {
						rendered.Add(1)
					} else {
						failed.Add(1)
					}
				}
			})
		}
	})
	t.Logf("%d inputs rendered, and %d failed", rendered.Load(), failed.Load())
	// Agreeing on failures alone would prove little.
	if rendered.Load() < failed.Load() {
		t.Error("most inputs fail")
	}
}

// api is a Composition, for both sides.
type api struct {
	text, scope string
	doc         *yamlfile.Document
	ours        *composition.Composition
}

func newAPI(t testing.TB, manifest any, scope string) api {
	t.Helper()
	text, err := yaml.Marshal(manifest)
	if err != nil {
		t.Fatal(err)
	}
	doc, err := yamlfile.Text{File: "composition.yaml", Data: text}.Object()
	if err != nil {
		t.Fatal(err)
	}
	return api{text: string(text), scope: scope, doc: doc, ours: composition.New(doc, composition.Surroundings{Scope: scope})}
}

func (a api) namespace() string {
	if a.scope == "Namespaced" {
		return "team"
	}
	return ""
}

// request returns an input as Crossplane takes it.
func (a api) request(in renderer.Input, cluster []object) harness.RenderInput {
	metadata := step.CarryObject(in.Metadata)
	metadata["name"] = in.Name
	if in.Namespace != "" {
		metadata["namespace"] = in.Namespace
	}
	request := harness.RenderInput{
		Composite:   object{"apiVersion": "example.org/v1", "kind": "App", "metadata": metadata, "spec": in.Spec, "status": step.CarryObject(in.Status)},
		Composition: a.doc.Map(), Observed: slices.Collect(maps.Values(in.Observed)), Cluster: cluster,
	}
	if a.scope == "LegacyCluster" {
		request.Definition = parse(`{apiVersion: apiextensions.crossplane.io/v1, kind: CompositeResourceDefinition, metadata: {name: apps.example.org},
			spec: {group: example.org, names: {kind: App, plural: apps}, versions: [{name: v1, served: true, referenceable: true}]}}`).(object)
	}
	return request
}

// compare runs one input through both sides, and reports whether it rendered.
func (a api) compare(t testing.TB, crossplane *harness.Renderer, in renderer.Input, cluster []object) bool {
	t.Helper()
	theirs, err := crossplane.Render(a.request(in, cluster))
	if err != nil {
		t.Fatal(err)
	}
	ours, _, failure := a.ours.Reconcile(in, cluster)
	switch {
	case failure != nil && theirs.Failure != "":
		err = a.compareFailures(failure, theirs.Failure)
	case failure != nil || theirs.Failure != "":
		err = fmt.Errorf("only one side fails\nours: %v\ntheirs: %s", fmt.Sprint(failure), theirs.Failure)
	default:
		err = errors.Join(compareObjects(ours, theirs, in), compareComposite(ours, theirs.Composite, in))
	}
	if err != nil {
		t.Fatalf("%v\nscope %s, input %+v\n%s", err, a.scope, in, a.text)
	}
	if failure != nil {
		t.Log("both fail:", failure.Problems[0].Message)
	}
	return failure == nil
}

// compareFailures checks that our line is in the step that Crossplane names.
func (a api) compareFailures(ours *renderer.Failure, theirs string) error {
	// We refuse an invalid input before any step runs, and an earlier step may fail first.
	if ours.Stage == renderer.StageLoad {
		return nil
	}
	blamed := ""
	for _, field := range fieldpath.Root(a.doc.Value).Items("spec", "pipeline") {
		if a.doc.Place(field.Path).Line <= ours.Problems[0].Place.Line {
			blamed = field.Text("step")
		}
	}
	if blamed == "" || !strings.Contains(theirs, fmt.Sprintf("%q", blamed)) {
		return fmt.Errorf("we blame %q: %w\ntheirs: %s", blamed, ours, theirs)
	}
	return nil
}

func compareObjects(ours *renderer.Result, theirs *harness.Rendered, in renderer.Input) error {
	want := object{}
	for _, composed := range theirs.Composed {
		name := fieldpath.Text(composed, "metadata", "annotations", nameAnnotation)
		want[name] = withoutCrossplane(composed, ours.Resources[name].Object, in.Observed[name] != nil)
	}
	got := object{}
	for name, resource := range ours.Resources {
		got[name] = withoutCrossplane(resource.Object, resource.Object, in.Observed[name] != nil)
	}
	return differences(got, want)
}

// withoutCrossplane takes out of an object's metadata what Crossplane decides after the pipeline.
func withoutCrossplane(composed, desired object, exists bool) object {
	composed = step.CarryObject(composed)
	metadata, _ := composed["metadata"].(object)
	labels, _ := metadata["labels"].(object)
	annotations, _ := metadata["annotations"].(object)
	delete(labels, "crossplane.io/composite")
	delete(annotations, nameAnnotation)
	maps.DeleteFunc(metadata, func(key string, value any) bool {
		entries, isMap := value.(object)
		return isMap && len(entries) == 0 || slices.Contains([]string{"ownerReferences", "generateName", "namespace"}, key)
	})
	if exists || fieldpath.Text(desired, "metadata", "name") == "" {
		delete(metadata, "name")
	}
	if len(metadata) == 0 {
		delete(composed, "metadata")
	}
	return composed
}

// compareComposite compares the status, the readiness and the pipeline's own conditions.
func compareComposite(ours *renderer.Result, theirs object, in renderer.Input) error {
	want := object{}
	for _, condition := range fieldpath.Root(theirs).Items("status", "conditions") {
		want[condition.Text("type")] = condition.Text("status")
	}
	got := object{"Synced": "True", "Responsive": "True", "Ready": "True"}
	for _, condition := range ours.Conditions {
		got[condition.Type] = condition.Status
	}
	for _, resource := range ours.Resources {
		if cmp.Or(ours.Ready, resource.Ready) != renderer.Ready {
			got["Ready"] = "False"
		}
	}
	if ours.Ready == renderer.NotReady {
		got["Ready"] = "False"
	}

	status := step.CarryObject(theirs)["status"].(object)
	delete(status, "conditions")
	delete(status, "claimConditionTypes")
	// What earlier reconciles left is the API server's to keep or drop, and is not the pipeline's.
	maps.DeleteFunc(status, func(key string, _ any) bool { return in.Status[key] != nil })
	return differences(object{"conditions": got, "status": step.CarryObject(ours.Status)}, object{"conditions": want, "status": status})
}

func differences(ours, theirs object) error {
	var all []error
	for _, d := range fieldpath.Diff(ours, theirs) {
		all = append(all, fmt.Errorf("%s: ours %#v, theirs %#v", d.Path, d.Old, d.New))
	}
	return errors.Join(all...)
}
