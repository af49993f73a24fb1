package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer/bundle"
	"github.com/cuegate/cuegate/internal/scaffold/cuetext"
)

const (
	releaseGroup, releaseVersion = "helm.m.crossplane.io", "v1beta1"
	// planAnnotation shows the chosen plan on objects whose values do not depend on it.
	planAnnotation = bundle.Group + "/plan"
)

// readiness has the library's rule for the kinds that have a status to wait for.
var readiness = map[string]string{
	"apps/v1 Deployment": "#Deployment", "apps/v1 StatefulSet": "#StatefulSet", "apps/v1 DaemonSet": "#DaemonSet",
	"batch/v1 Job": "#Job", "v1 PersistentVolumeClaim": "#Claim",
	releaseGroup + "/" + releaseVersion + " Release": "#Condition",
}

// transform writes `out`. CUE refuses a let that nothing reads, so it notes which ones it needs.
type transform struct {
	*migration
	parameters, plan bool
}

func (m *migration) transform() ([]byte, error) {
	t := &transform{migration: m}
	var top, resources []string
	if helm, isHelm := m.Renderer.(*bundle.Helm); isHelm {
		top = append(top, fmt.Sprintf("#Kinds: contract.#Kinds & {\nrelease: {group: %q, version: %q, kind: \"Release\", plural: \"releases\"}\n}", releaseGroup, releaseVersion))
		resources = []string{t.resource("release", "#Condition", t.release(helm))}
	} else {
		for _, key := range slices.Sorted(maps.Keys(m.Rendered)) {
			object := m.Rendered[key]
			rule := readiness[fieldpath.Text(object, "apiVersion")+" "+fieldpath.Text(object, "kind")]
			resources = append(resources, t.resource(key, cmp.Or(rule, "#Exists"), write(object, t.dynamic).value))
		}
	}
	if len(resources) == 0 {
		resources = []string{"resources: {}"}
	}
	if len(m.Plans) > 0 {
		top = append(top, "// The settings of each plan.\n_plans: "+t.plans())
	}
	var lets []string
	if t.parameters || t.plan {
		lets = append(lets, "let Parameters = input.spec.parameters")
	}
	if t.plan {
		lets = append(lets, "let Plan = _plans[Parameters.plan]")
	}
	body := slices.Concat([]string{"input: spec: #Spec", strings.Join(lets, "\n")}, resources,
		[]string{`status: #Status & {ready: len([for entry in resources if entry.ready != "Ready" {entry}]) == 0}`})
	top = append(top, "out: contract.#Transform & ready.#Observe & {\n"+strings.Join(body, "\n\n")+"\n}\n")
	return cuetext.File(strings.Join(top, "\n\n"))
}

// release writes provider-helm's Release of the chart.
func (t *transform) release(helm *bundle.Helm) string {
	chart := cuetext.Block([]string{"name: " + cuetext.Quote(helm.Chart), "repository: " + cuetext.Quote(helm.Repository), "version: " + cuetext.Quote(helm.Version)})
	return cuetext.Block([]string{
		"apiVersion: " + cuetext.Quote(releaseGroup+"/"+releaseVersion), `kind: "Release"`, "metadata: name: input.metadata.name",
		"spec: forProvider: " + cuetext.Block([]string{"chart: " + chart, write(t.Rendered, t.dynamic).field("values")}),
	})
}

// resource writes an entry of out.resources, with the library's rule for its readiness.
func (t *transform) resource(key, rule, object string) string {
	lines := []string{"object: " + object}
	if len(t.Plans) > 0 && !t.PlansMapped {
		t.plan = true
		lines = append(lines, "object: metadata: annotations: "+cuetext.Quote(planAnnotation)+": json.Marshal(Plan)")
	}
	return fmt.Sprintf("resources: %s: ready.%s & %s", cuetext.Label(key), rule, cuetext.Block(lines))
}

// plans has an entry for each plan that a composite can choose, and for no other.
func (t *transform) plans() string {
	var lines []string
	for _, name := range bundle.PlanNames() {
		var settings []string
		for _, key := range slices.Sorted(maps.Keys(t.Plans[name])) {
			settings = append(settings, cuetext.Label(key)+": "+cuetext.Quote(t.Plans[name][key]))
		}
		lines = append(lines, name+": {"+strings.Join(settings, ", ")+"}")
	}
	return cuetext.Block(lines)
}

// dynamic writes a bundle.Field or a bundle.Text.
func (t *transform) dynamic(value any) option {
	if field, ok := value.(bundle.Field); ok {
		return t.mapped(field)
	}
	return option{value: t.interpolation(value.(bundle.Text))}
}

// read returns a field of the composite, or nothing where a module cannot see it.
func (t *transform) read(field bundle.Field) option {
	var value string
	switch path := field.Path; {
	case field.Unknown:
		t.lose(".%s, which only the stdlib could declare", path)
		return option{}
	case path.HasPrefix(fieldpath.New("spec", "parameters")):
		value = cuetext.Selector("Parameters", path[2:])
		t.parameters = true
	case path.String() == "metadata.name", path.String() == "metadata.namespace", path.String() == "spec":
		value = cuetext.Selector("input", path)
	default:
		t.lose(".%s, since a module sees only an XR's name, namespace and parameters", path)
		return option{}
	}
	if field.Always {
		return option{value: value}
	}
	return option{guard: value, value: value}
}

// mapped returns the first there is of a field, its plan's setting and the static value.
func (t *transform) mapped(field bundle.Field) option {
	options := []option{t.read(field)}
	if field.ByPlan != nil {
		setting := cuetext.Selector("Plan", field.Path[len(field.Path)-1:])
		byPlan := option{guard: setting, value: setting}
		if len(field.ByPlan) == len(bundle.PlanNames()) {
			byPlan.guard = ""
		}
		options = append(options, byPlan)
		t.plan = true
	}
	if field.HasStatic && !slices.ContainsFunc(options, func(o option) bool { return o.value != "" && o.guard == "" }) {
		options = append(options, write(field.Static, t.dynamic))
	}
	return first(options)
}

func first(options []option) option {
	options = slices.DeleteFunc(options, func(o option) bool { return o.value == "" })
	if len(options) <= 1 {
		return append(options, option{})[0]
	}
	elements := make([]string, len(options))
	for i, o := range options {
		elements[i] = o.element()
	}
	chosen := option{value: cuetext.List(elements) + "[0]"}
	if options[len(options)-1].guard != "" {
		chosen.guard = chosen.value
	}
	return chosen
}

func (t *transform) interpolation(text bundle.Text) string {
	var out strings.Builder
	for _, part := range text {
		switch part := part.(type) {
		case string:
			out.WriteString(cuetext.Escape(part))
		case bundle.Field:
			switch read := t.read(part); {
			case read.value == "":
			case read.guard != "":
				out.WriteString(`\(` + first([]option{read, {value: `""`}}).value + `)`)
			case len(text) == 1 && part.Type == "string":
				return read.value
			default:
				out.WriteString(`\(` + read.value + `)`)
			}
		}
	}
	return `"` + out.String() + `"`
}
