package parity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint"
)

// trial is one XR to give to both sides.
type trial struct {
	origin simulate.Origin
	// input has the spec as a user writes it. Where it has observed objects, they are the only moment that is tried.
	input   renderer.Input
	cluster []renderer.Object
	// thorough adds the moments at which a single object is in trouble.
	thorough bool
}

func (t trial) key() string { return jsontext.Compact([]any{t.input, t.cluster, t.thorough}) }

// generatedSpecs is how many specs are made from each side's source, by the depth of the search.
var generatedSpecs = map[string]int{lint.SearchDefault: 24, lint.SearchDeep: 200}

// The identity of generated XRs is unlike a fixture's, so that a name that was copied from a golden shows.
const (
	generatedName      = "xr"
	generatedNamespace = "ns"
)

// trials returns each XR once.
func (c *comparison) trials() []trial {
	written := slices.Concat(fixtureTrials(c.old), fixtureTrials(c.updated))
	var all []trial
	seen := map[string]bool{}
	for _, t := range slices.Concat(c.generatedTrials(written), written) {
		if !seen[t.key()] {
			all = append(all, t)
		}
		seen[t.key()] = true
	}
	return all
}

// fixtureTrials returns each fixture's XR from its start, and as each of its steps has it.
func fixtureTrials(m *simulate.Module) []trial {
	var trials []trial
	for _, c := range m.Fixtures().Cases {
		if c.Outcome == nil {
			continue
		}
		for _, r := range c.Outcome.Renders {
			t := trial{origin: simulate.Origin{Fixture: c.Name, File: c.Path, Step: r.Step}, input: r.Input, cluster: c.Outcome.Cluster}
			t.input.Required = nil
			if len(r.Input.Observed) > 0 {
				trials = append(trials, t)
			}
			t.input.Observed = nil
			t.input.Status = nil
			t.thorough = true
			trials = append(trials, t)
		}
	}
	return trials
}

// generatedTrials returns XRs that the old side admits, in the surroundings of the fixture that has most.
func (c *comparison) generatedTrials(written []trial) []trial {
	limit := generatedSpecs[c.updated.Search()]
	if limit == 0 {
		return nil
	}
	like := trial{origin: simulate.Origin{Generated: true}, input: renderer.Input{Name: generatedName, Namespace: generatedNamespace}}
	var seeds []renderer.Object
	for _, t := range written {
		seeds = append(seeds, t.input.Spec)
		if len(t.cluster) > len(like.cluster) {
			like.cluster = t.cluster
			like.input.Namespace = cmp.Or(t.input.Namespace, generatedNamespace) // requirements look there
		}
		if len(t.input.Environment) > len(like.input.Environment) {
			like.input.Environment = t.input.Environment
		}
	}
	longest := int(cmp.Or(c.old.XRD.API.MaxNameLength, int64(validation.DNS1123LabelMaxLength)))
	like.input.Name = generatedName[:min(len(generatedName), longest)]
	with := func(spec renderer.Object) trial {
		t := like
		t.input.Spec = spec
		return t
	}
	admits := func(spec renderer.Object) bool {
		_, refusals := admit(c.old, with(spec).input)
		return len(refusals) == 0
	}

	var trials []trial
	for _, m := range []*simulate.Module{c.old, c.updated} {
		options := specgen.Options{Seeds: seeds, Hints: m.Renderer.Reading().Hints()}
		for i, spec := range specgen.Specs(c.old.XRD.Spec, options, limit, admits) {
			t := with(spec)
			// The first spec has only what is required, and the second has most.
			t.thorough = i < 2
			trials = append(trials, t)
		}
	}
	for _, t := range trials[:min(2, len(trials))] {
		t.input.Name = strings.Repeat("n", longest)
		t.thorough = false
		trials = append(trials, t)
	}
	if metadata := c.metadataRead(); len(metadata) > 0 && len(trials) > 0 {
		t := trials[0]
		t.input.Metadata = metadata
		trials = append(trials, t)
	}
	return trials
}

// metadataRead returns metadata with each label and annotation that either side reads.
func (c *comparison) metadataRead() renderer.Object {
	metadata := renderer.Object{}
	for _, read := range slices.Concat(c.old.Renderer.Reading().Reads(renderer.Metadata), c.updated.Renderer.Reading().Reads(renderer.Metadata)) {
		if len(read.Path) == 0 || read.Path[0] != "labels" && read.Path[0] != "annotations" {
			continue
		}
		key := "example.com/key"
		if len(read.Path) > 1 && read.Path[1] != renderer.Any {
			key = read.Path[1]
		}
		if compose.IsClaimLabel(key) {
			continue // only Crossplane sets it
		}
		if metadata[read.Path[0]] == nil {
			metadata[read.Path[0]] = renderer.Object{}
		}
		entries := metadata[read.Path[0]].(renderer.Object)
		entries[key] = fmt.Sprint("value-", len(entries))
	}
	return metadata
}
