package review

import (
	"slices"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint"
)

// sampled is the number of generated specs, by the depth of the search.
var sampled = map[string]int{lint.SearchDefault: 12, lint.SearchDeep: 64}

// generated returns XRs that some modules admit and nobody wrote.
func (c *comparison) generated(validFor ...*simulate.Module) []composite {
	limit := sampled[c.head.Search()]
	if limit == 0 {
		return nil
	}
	like := c.richest()
	isValid := func(spec renderer.Object) bool {
		return !slices.ContainsFunc(validFor, func(m *simulate.Module) bool { return !like.withSpec(spec).isValidFor(m) })
	}
	var all []composite
	for _, spec := range specgen.Specs(c.old.XRD.Spec, c.specOptions(), limit, isValid) {
		all = append(all, like.withSpec(spec))
	}
	return all
}

func (c *comparison) specOptions() specgen.Options {
	options := specgen.Options{Hints: c.hints()}
	for _, r := range fixtureRenders(c.old) {
		options.Seeds = append(options.Seeds, r.Input.Spec)
	}
	return options
}

// richest returns the XR of the base's fixture that renders most, whose surroundings generated ones get.
func (c *comparison) richest() composite {
	renders := fixtureRenders(c.old)
	if len(renders) > 0 {
		r := slices.MaxFunc(renders, func(a, b *simulate.Render) int { return len(a.Result.Resources) - len(b.Result.Resources) })
		return composite{origin: r.Origin, input: r.Input, cluster: r.Cluster}
	}
	in := renderer.Input{Name: inputs.DefaultName}
	if c.old.XRD.API.Scope != contract.ScopeCluster {
		in.Namespace = inputs.DefaultNamespace
	}
	return composite{input: in}
}

// withSpec returns a generated XR in the same surroundings.
func (one composite) withSpec(spec renderer.Object) composite {
	in := one.input
	in.Spec = spec
	in.Required = nil
	return composite{origin: simulate.Origin{Fixture: one.origin.Fixture, Step: one.origin.Step, Generated: true}, input: in, cluster: one.cluster}
}

func (one composite) isValidFor(m *simulate.Module) bool {
	_, refusals := admit(m, one.input)
	return len(refusals) == 0
}

// stored returns those of some XRs that the base admits, with its defaults.
func (c *comparison) stored(all []composite) []composite {
	var admitted []composite
	for _, one := range all {
		spec, refusals := admit(c.old, one.input)
		if len(refusals) == 0 {
			one.input.Spec = spec
			admitted = append(admitted, one)
		}
	}
	return admitted
}

// outdated returns generated XRs that only the base admits.
func (c *comparison) outdated() []composite {
	if !c.apiBreaks {
		return nil
	}
	all := slices.DeleteFunc(c.generated(c.old), func(one composite) bool { return one.isValidFor(c.head) })
	for i := range all {
		all[i].isOutdated = true
	}
	return c.stored(all)
}

// labelled returns an XR for each label or annotation that the base reads, and each text that it is compared with.
func (c *comparison) labelled() []composite {
	like := c.richest()
	var all []composite
	tried := map[string]bool{}
	for _, read := range c.old.Renderer.Reading().Reads(renderer.Metadata) {
		if len(read.Path) != 2 || read.Path[0] != "labels" && read.Path[0] != "annotations" {
			continue
		}
		part, name := read.Path[0], read.Path[1]
		hint := c.hints().Of(name)
		if !hint.Branches || name == renderer.Any || tried[part+name] {
			continue
		}
		tried[part+name] = true
		for _, text := range append(slices.Clip(hint.Texts), "true") {
			one := like.withSpec(like.input.Spec)
			one.input.Metadata = fieldpath.Merge(like.input.Metadata, renderer.Object{part: renderer.Object{name: text}})
			all = append(all, one)
		}
	}
	return c.stored(all[:min(len(all), sampled[c.head.Search()])])
}
