package composition

import (
	"encoding/json"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// subject is a Composition, with its text for finding lines.
type subject struct {
	*Composition
	t    testing.TB
	text string
}

const head = `apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: apps}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: App}
`

func parse(t testing.TB, file, text string, around Surroundings) subject {
	t.Helper()
	doc, err := yamlfile.Text{File: file, Data: []byte(text)}.Object()
	if err != nil {
		t.Fatal(err)
	}
	return subject{New(doc, around), t, text}
}

func pipelineText(steps ...string) string { return head + "  pipeline:\n" + strings.Join(steps, "") }

func pipelineOf(t testing.TB, steps ...string) subject {
	t.Helper()
	return parse(t, "composition.yaml", pipelineText(steps...), Surroundings{Scope: namespaced})
}

func indented(text string, by int) string {
	margin := strings.Repeat(" ", by)
	return margin + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n"+margin) + "\n"
}

func stepText(name, function, input string) string {
	text := "  - step: " + name + "\n    functionRef: {name: " + function + "}\n"
	if input != "" {
		text += "    input:\n" + indented(input, 6)
	}
	return text
}

// templateStep returns a step whose template has the XR in $xr.
func templateStep(name, template string) string {
	return stepText(name, "function-go-templating", "source: Inline\ninline:\n  template: |\n    {{- $xr := .observed.composite.resource }}\n"+indented(template, 4))
}

func patchStep(input string) string { return stepText("patch", "function-patch-and-transform", input) }

func environmentStep(spec string) string {
	return stepText("environment", "function-environment-configs", "spec:\n"+indented(spec, 2))
}

// thing starts an object with the resource name thing.
const thing = `---
apiVersion: example.org/v1
kind: Thing
metadata:
  annotations:
    gotemplating.fn.crossplane.io/composition-resource-name: thing
`

func object(t testing.TB, text string) renderer.Object {
	t.Helper()
	var parsed renderer.Object
	if err := yaml.Unmarshal([]byte(text), &parsed); err != nil {
		t.Fatal(err)
	}
	return step.CarryObject(parsed)
}

func (s subject) input(spec string) renderer.Input {
	return renderer.Input{Name: "shop", Namespace: "team", Spec: object(s.t, spec)}
}

func (s subject) succeed(in renderer.Input, cluster ...renderer.Object) *renderer.Result {
	s.t.Helper()
	result, _, failure := s.Reconcile(in, cluster)
	if failure != nil {
		s.t.Fatal(failure)
	}
	return result
}

func (s subject) fail(in renderer.Input) renderer.Problem {
	s.t.Helper()
	_, failure := s.Render(in)
	if failure != nil {
		return failure.Problems[0]
	}
	s.t.Fatal("the render did not fail")
	return renderer.Problem{}
}

// wantLine checks that a place is on a line that holds some text.
func (s subject) wantLine(at source.Place, text string) {
	s.t.Helper()
	lines := strings.Split(s.text, "\n")
	if at.Line < 1 || !strings.Contains(lines[at.Line-1], text) {
		s.t.Errorf("%s is %q, want the line with %q", at, lines[max(at.Line, 1)-1], text)
	}
}

// wantLinesEverywhere renders, and checks that the failure, or else every field, has a line.
func (s subject) wantLinesEverywhere() {
	s.Reading().Hints()
	result, failure := s.Render(s.input(`{a: x, b: [1, 2]}`))
	if failure != nil {
		if failure.Problems[0].Place.Line == 0 {
			s.t.Errorf("%v has no line", failure)
		}
		return
	}
	for name, resource := range result.Resources {
		fieldpath.Walk(resource.Object, func(path fieldpath.Path, _ any) bool {
			if result.Place(fieldpath.New("resources", name, "object").Join(path)).Line == 0 {
				s.t.Errorf("%s has no line", path)
			}
			return true
		})
	}
}

// inThing returns the Locator's path of a field of thing, such as spec.size.
func inThing(field string) fieldpath.Path {
	return fieldpath.New("resources", "thing", "object").Key(strings.Split(field, ".")...)
}

func wantJSON(t testing.TB, got any, want string) {
	t.Helper()
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(got); err != nil || strings.TrimSpace(text.String()) != want {
		t.Errorf("got  %swant %s (%v)", &text, want, err)
	}
}

func specOfThing(result *renderer.Result) any { return result.Resources["thing"].Object["spec"] }
