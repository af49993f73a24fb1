// Package migrate writes the CUE module that takes the place of a ServiceBundle.
package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/customresource"
	"github.com/cuegate/cuegate/internal/renderer/bundle"
	"github.com/cuegate/cuegate/internal/scaffold/apifile"
	"github.com/cuegate/cuegate/internal/scaffold/cuetext"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// Module is what a bundle becomes.
type Module struct {
	// Files holds all but cue.mod, by slash-separated path. The fixture has no expectation yet.
	Files map[string][]byte
	// Lost says, an item a line, what the bundle has and the module lacks.
	Lost []string
}

type migration struct {
	*bundle.Conversion
	lost []string
}

// From returns the module for a bundle that has no error.
func From(c *bundle.Conversion) (*Module, error) {
	m := &migration{Conversion: c}
	if c.Partial {
		m.lose("the stdlib's parameters and steps, since it was not read")
	}
	files := map[string][]byte{}
	for _, file := range []struct {
		name  string
		write func() ([]byte, error)
	}{{apifile.Name, m.api}, {"transform.cue", m.transform}, {"pipeline.cue", m.pipeline}, {"tests/basic.txtar", m.fixture}} {
		text, err := file.write()
		if err != nil {
			return nil, fmt.Errorf("cannot write %s: %w", file.name, err)
		}
		if text != nil {
			files[file.name] = text
		}
	}
	m.listStanzas()
	return &Module{Files: files, Lost: m.lost}, nil
}

func (m *migration) lose(format string, args ...any) {
	if item := fmt.Sprintf(format, args...); !slices.Contains(m.lost, item) {
		m.lost = append(m.lost, item)
	}
}

func (m *migration) api() ([]byte, error) {
	file, err := apifile.Write(m.XRD, "the bundle")
	if err != nil {
		return nil, err
	}
	m.lost = append(m.lost, file.Lost...)
	return file.Text, nil
}

// pipeline keeps the other steps around the module's own, which stands where provisioning did.
func (m *migration) pipeline() ([]byte, error) {
	own := slices.IndexFunc(m.Pipeline, func(s bundle.Step) bool { return s.Kind == bundle.Provisioning })
	var before, after []string
	for i, step := range m.Steps {
		placeholder := slices.Contains(m.Placeholders, step.Name)
		switch {
		case i == own && !placeholder:
			m.lose("whatever the stdlib's provisioning step composes beside the renderer's objects, and its resource keys: " +
				"Crossplane deletes and recreates an object whose key changes, so compare them before you upgrade a cluster")
		case i == own:
		case placeholder:
			m.lose("the %s step and its settings, since no stdlib implements it here", step.Name)
		case i < own:
			before = append(before, pipelineStep(step))
		default:
			after = append(after, pipelineStep(step))
		}
	}
	var lists []string
	if before != nil {
		lists = append(lists, "before: "+cuetext.List(before))
	}
	if after != nil {
		lists = append(lists, "after: "+cuetext.List(after))
	}
	if lists == nil {
		return nil, nil
	}
	return cuetext.File(
		"// The bundle's other steps, as it converted them. They no longer follow its stdlib.\n#Pipeline: contract.#Pipeline & " + cuetext.Block(lists) + "\n")
}

func pipelineStep(step xpkg.Step) string {
	fields := []string{"step: " + cuetext.Quote(step.Name), "package: " + cuetext.Quote(step.Package), "version: " + cuetext.Quote(cmp.Or(step.Version, xpkg.AnyVersion))}
	if input, _ := step.Input.(engine.Object); input != nil {
		fields = append(fields, "input: "+cuetext.Data(input))
	}
	return cuetext.Block(fields)
}

func (m *migration) listStanzas() {
	if keys := m.CredentialKeys(); len(keys) > 0 && !slices.ContainsFunc(m.Consumers("credentials"), func(step string) bool { return step != bundle.Provisioning }) {
		m.lose("credentials (%s): compose their Secret in transform.cue", strings.Join(keys, ", "))
	}
	if len(m.Plans) > 0 && !m.PlansMapped {
		m.lose("an effect of the plans, since no value mapping reads them: the chosen one is only in the annotation %s; use Plan in transform.cue", planAnnotation)
	}
	for _, p := range m.Problems {
		if p.Part.HasPrefix(fieldpath.New("pipeline")) {
			m.lose("%s, which the stdlib's step does not read", p.Part)
		}
	}
	m.lose("the labels %s/* on the XRD and the Composition", bundle.Group)
}

// fixture has an XR with only the required fields set.
func (m *migration) fixture() ([]byte, error) {
	kind, err := customresource.New(m.XRD.CRD)
	if err != nil {
		return nil, err
	}
	composite := func(spec engine.Object) engine.Object { return inputs.Manifest(m.XRD.API, "", "", spec) }
	admits := func(spec engine.Object) bool {
		_, problems := kind.Admit(composite(spec))
		return len(problems) == 0
	}
	// The author's own examples have the better values for required fields.
	var seeds []engine.Object
	for _, file := range m.ExampleFiles() {
		examples, _ := bundle.Composites(file) // `cuegate check` reports a broken one
		for _, example := range examples {
			if spec, ok := example.Map()["spec"].(engine.Object); ok && example.Map()["kind"] == m.XRD.API.Kind && admits(spec) {
				seeds = append(seeds, spec)
			}
		}
	}
	specs := append(specgen.Specs(m.XRD.Spec, specgen.Options{Seeds: seeds}, 1, admits), seeds...)
	if len(specs) == 0 {
		m.lose("an XR that satisfies the schema's validation rules: complete the one in tests/basic.txtar, and run `cuegate test`")
		specs = append(specgen.Specs(m.XRD.Spec, specgen.Options{}, 1, nil), engine.Object{})
	}
	text, err := yaml.Marshal(composite(specs[0]))
	return append([]byte("An XR with only the required fields set.\n\n-- xr.yaml --\n"), text...), err
}
