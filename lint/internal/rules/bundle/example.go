package bundle

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer/bundle"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var bundleExample = &check.Rule{
	ID: "bundle/example", Severity: lint.Error,
	Summary: "The API server would reject an example XR of a ServiceBundle",
	Doc:     "Examples are the XRs in the YAML files beside the bundle, and in the examples folder there. One whose kind no bundle of the repository defines is a warning.",
	Remedy:  "write a value that the schema allows; the bundle's own fields are declared in claim.simpleSchema",
	Hooks:   check.Hooks{Enabled: isBundle, API: checkExamples},
}

func checkExamples(p *check.Pass) error {
	if p.Gate() == nil || refusedXRD(p) {
		return nil
	}
	for _, file := range p.Conversion.ExampleFiles() {
		composites, err := bundle.Composites(file)
		if err != nil {
			placed := source.AsError(err, source.Line(file, 1))
			p.Reportf(placed.Place, "%s", placed.Message)
		}
		for _, doc := range composites {
			if kind := fieldpath.Text(doc.Value, "kind"); kind == p.XRD.API.Kind {
				admitExample(p, doc)
			} else {
				checkExampleKind(p, doc.Place(fieldpath.New("kind")), kind)
			}
		}
	}
	return nil
}

func checkExampleKind(p *check.Pass, at source.Place, kind string) {
	if len(p.Siblings("", kind)) > 0 {
		return
	}
	f := lint.Finding{Severity: lint.Warning, Place: at, Message: "no bundle of this repository defines the kind " + kind + ", so the example was not checked", Cause: kind}
	if own := p.XRD.API.Kind; "X"+kind == own || suggest.Closest(kind, []string{own}) != "" {
		f.Severity, f.Message, f.Remedy = lint.Error, fmt.Sprintf("the bundle's XRs have the kind %s, not %s", own, kind), "write "+own
	}
	p.Report(f)
}

func admitExample(p *check.Pass, doc *yamlfile.Document) {
	composite := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(doc.Map())}
	// kubectl supplies the namespace, and `kubectl create` a name from generateName.
	if composite.GetNamespace() == "" {
		composite.SetNamespace("default")
	}
	if prefix := composite.GetGenerateName(); composite.GetName() == "" && prefix != "" {
		composite.SetName(prefix + "abcde")
	}
	parameters := fieldpath.New("spec", "parameters")
	if fields, ok := doc.Child(parameters).Value.(map[string]any); ok {
		for name := range fields {
			if p.Conversion.MayBeFragment(parameters.Key(name)) {
				unstructured.RemoveNestedField(composite.Object, "spec", "parameters", name)
			}
		}
	}
	_, refusals := p.Gate().Admit(composite.Object)
	for _, refusal := range refusals {
		f := lint.Finding{Place: doc.Place(refusal.Path), Path: refusal.Path.String(), Message: "the API server would reject this XR: " + refusal.Message}
		if refusal.Unknown {
			f.Place = doc.KeyPlace(refusal.Path)
		}
		if refusal.Declared != p.XRD.APIPlace(nil) {
			f.Related = []lint.Related{{Place: refusal.Declared, Message: "the schema is declared here"}}
		}
		p.Report(f)
	}
}
