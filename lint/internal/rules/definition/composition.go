package definition

import (
	"fmt"
	"maps"
	"strings"

	xv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cuegate/cuegate/internal/data/conform"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/internal/renderer/composition/patch"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var definitionComposition = &check.Rule{
	ID: "definition/composition", Severity: lint.Error,
	Summary: "The API server rejects a Composition, or drops one of its fields",
	Doc: "The Composition's own apiVersion, name and mode are checked, and that each step's input has an apiVersion and a kind. " +
		"An unknown field is a warning: kubectl rejects it, and a package or Argo CD drops it. " +
		"So is a name that is used twice in one file, or for two kinds in one package. The fields that only Crossplane 1 has are known.",
	Hooks: check.Hooks{Enabled: hasComposition, Files: checkComposition},
}

func checkComposition(p *check.Pass) error {
	composition := p.Manifests.CompositionObject
	refuse := func(field fieldpath.Field, message, remedy string) {
		p.Report(lint.Finding{
			Place: composition.Doc.Place(field.Path), Path: field.Path.String(),
			Message: message + ", so the API server would reject the Composition", Remedy: remedy,
		})
	}
	served := xv1.SchemeGroupVersion.String()
	if apiVersion := composition.Field("apiVersion"); apiVersion.Text() != served {
		refuse(apiVersion, "Crossplane has no Compositions of "+apiVersion.Text(), "write "+served+", also beside an XRD of v2")
	}
	if len(validation.IsDNS1123Subdomain(composition.Name)) > 0 {
		refuse(composition.Field("metadata", "name"), fmt.Sprintf("the name %q is not a DNS subdomain", composition.Name), "use lower-case letters, digits, - and .")
	}
	if mode := composition.Field("spec", "mode"); mode.Value != nil && mode.Text() != "Pipeline" && mode.Text() != "Resources" {
		refuse(mode, fmt.Sprintf("there is no mode %q", mode.Text()), "write Pipeline")
	}
	for _, step := range composition.Field("spec", "pipeline").Items() {
		if missing := missingTypeKeys(step.Get("input")); missing != "" {
			refuse(step.Get("input"), fmt.Sprintf("the input of step %q has no %s", step.Text("step"), missing), "add the apiVersion and the kind of the function's input")
		}
	}
	reportTwin(p)
	for _, fault := range unknownFields(composition) {
		p.Report(lint.Finding{
			Severity: lint.Warning, Place: composition.Doc.KeyPlace(fault.Path), Path: fault.Path.String(), Message: fault.Message,
			Remedy: "rename it, or indent it under its parent: kubectl rejects the Composition, and a package drops the field",
		})
	}
	return nil
}

func reportTwin(p *check.Pass) {
	if p.Manifests.Twin == nil {
		return
	}
	name := fieldpath.New("metadata", "name")
	if twin := p.Manifests.Object(*p.Manifests.Twin); twin != nil {
		p.Report(lint.Finding{
			Severity: lint.Warning, Place: p.Manifests.CompositionObject.Doc.Place(name), Path: name.String(),
			Message: fmt.Sprintf("another Composition is called %q too, and a cluster can hold only one", twin.Name), Remedy: "give each its own name",
			Related: []lint.Related{{Place: twin.Doc.Place(name), Message: "the other is here"}},
		})
	}
}

// missingTypeKeys names what an embedded object lacks, or returns "".
func missingTypeKeys(input fieldpath.Field) string {
	var missing []string
	for _, key := range []string{"apiVersion", "kind"} {
		if input.Value != nil && input.Text(key) == "" {
			missing = append(missing, key)
		}
	}
	return strings.Join(missing, " and no ")
}

// onlyInV1 are the fields of a Composition's spec that Crossplane 2 has dropped.
var onlyInV1 = []string{"resources", "patchSets", "environment", "publishConnectionDetailsWithStoreConfigRef"}

func unknownFields(composition *manifests.Object) []conform.Fault {
	written, _ := composition.Field("spec").Value.(map[string]any)
	spec := maps.Clone(written)
	for _, key := range onlyInV1 {
		delete(spec, key)
	}
	object := maps.Clone(composition.Doc.Map())
	object["spec"] = spec
	unknown, _ := conform.Decode(object, new(xv1.Composition)) // the renderer reports a step of the wrong type
	return append(unknown, patch.UnknownNativeFields(written)...)
}
