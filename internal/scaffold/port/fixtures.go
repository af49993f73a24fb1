package port

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/fixture"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// sample is an XR, with what the Composition makes of it.
type sample struct {
	name, description string
	// spec is as it was written, with no defaults.
	spec    renderer.Object
	cluster []renderer.Object
	renders []fixture.Render
}

func (p *porter) writeFixtures() error {
	samples := p.writtenSamples()
	if len(samples) == 0 {
		samples = p.smallestSample()
	}
	for _, s := range samples {
		archive, err := p.archive(s)
		if err != nil {
			return err
		}
		p.Files[p.fixturePath(s.name)] = txtar.Format(archive)
	}
	return nil
}

// writtenSamples returns the examples, and the Composition's own fixtures.
func (p *porter) writtenSamples() []sample {
	var samples []sample
	for _, example := range p.old.Examples() {
		if len(example.Refusals) > 0 {
			p.lose(example.Place(), "the example %q, which its XRD rejects", example.Name)
		} else if example.Admitted && p.old.Renderer == nil {
			samples = append(samples, p.uncomposed(example.Name, inputs.NewExample(example.Doc).Input()))
		}
	}
	failed := func(r fixture.Render) bool { return r.Result == nil }
	for _, c := range p.old.Fixtures().Cases {
		if c.Outcome == nil || len(c.Outcome.Renders) == 0 || slices.ContainsFunc(c.Outcome.Renders, failed) {
			p.lose(source.Line(c.Path, 1), "a fixture for %q, since the Composition does not render it", c.Name)
			continue
		}
		s := sample{name: c.Name, spec: c.Outcome.Case.Spec(), cluster: c.Outcome.Cluster, renders: c.Outcome.Renders}
		s.description = fmt.Sprintf("What the Composition %q renders for %q.", p.old.Name, filepath.Base(c.Path))
		if version := fieldpath.Text(c.Outcome.Case.Composite().Object(), "apiVersion"); version != "" && version != p.old.XRD.API.APIVersion() {
			s.spec = s.renders[0].Input.Spec
		}
		samples = append(samples, s)
	}
	return samples
}

// uncomposed returns a sample of an XRD that has no Composition.
func (p *porter) uncomposed(name string, in renderer.Input) sample {
	return sample{name: name, description: "The XRD had no Composition.", spec: in.Spec, renders: []fixture.Render{{Input: in, Result: &renderer.Result{}}}}
}

// smallestSample makes up an XR with only the required fields.
func (p *porter) smallestSample() []sample {
	const name = "basic"
	api := p.old.XRD.API
	var stored renderer.Object
	admits := func(spec renderer.Object) bool {
		var refusals []inputs.Refusal
		stored, refusals = p.old.Gate().Admit(inputs.Manifest(api, "", "", spec))
		return len(refusals) == 0
	}
	specs := specgen.Specs(p.old.XRD.Spec, specgen.Options{}, 1, admits)
	if len(specs) == 0 || !admits(specs[0]) {
		p.lose(source.Place{}, "a fixture, since there is no example and no valid XR was found")
		return nil
	}
	in := renderer.Input{Name: fieldpath.Text(stored, "metadata", "name"), Spec: specs[0]}
	if p.old.Renderer == nil {
		return []sample{p.uncomposed(name, in)}
	}
	if api.Scope != contract.ScopeCluster || p.old.XRD.Claim != nil {
		in.Namespace = inputs.DefaultNamespace
	}
	in.Spec, _ = stored["spec"].(renderer.Object)
	r := p.old.Reconcile(simulate.Origin{Generated: true}, in, nil)
	if r.Err != nil {
		p.lose(r.Err.Problems[0].Place, "a fixture, since there is no example and the Composition fails with only the required fields set")
		return nil
	}
	description := fmt.Sprintf("What the Composition %q renders with only the required fields set.", p.old.Name)
	return []sample{{name: name, description: description, spec: specs[0], renders: []fixture.Render{{Input: in, Result: r.Result}}}}
}

var notInFileName = regexp.MustCompile(`[^a-z0-9]+`)

func (p *porter) fixturePath(name string) string {
	const longest = 100
	stem := strings.Trim(notInFileName.ReplaceAllString(strings.ToLower(name), "-"), "-")
	if stem == "" || len(stem) > longest {
		stem = "example"
	}
	path := "tests/" + stem + ".txtar"
	for n := 2; p.Files[path] != nil; n++ {
		path = fmt.Sprintf("tests/%s-%d.txtar", stem, n)
	}
	return path
}
