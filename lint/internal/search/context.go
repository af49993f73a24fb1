package search

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// context is all that a fixture gives a render beside the spec.
type context struct {
	origin          simulate.Origin
	name, namespace string
	// metadata and unclaimed are as in renderer.Input.
	metadata    renderer.Object
	unclaimed   bool
	environment renderer.Object
	cluster     []renderer.Object
	// pipeline is the pipeline's context.
	pipeline renderer.Object
	// marks holds the XR's labels and annotations, if the source is known to read any.
	marks renderer.Object
}

// isEmpty reports whether the context gives a render nothing that every XR does not have.
func (c context) isEmpty() bool {
	return len(c.environment)+len(c.cluster)+len(c.pipeline)+len(c.marks) == 0
}

// seed is a fixture's spec, and the context that is most like its own.
type seed struct {
	spec    renderer.Object
	context int
}

// plainName is a name that no finding can be blamed on.
var plainName = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,18}[a-z0-9])?$`)

// fromFixtures returns at least one context, and the specs that render, smallest first.
func fromFixtures(m *simulate.Module, most int) (contexts []context, seeds []seed) {
	failed := map[string]bool{}
	for _, r := range m.Renders() {
		failed[r.Fixture] = failed[r.Fixture] || r.Err != nil
	}
	renders := slices.DeleteFunc(slices.Clone(m.Renders()), func(r *simulate.Render) bool { return failed[r.Fixture] || r.FirstPass })
	renders = slices.CompactFunc(renders, func(a, b *simulate.Render) bool { return a.Fixture == b.Fixture })
	slices.SortStableFunc(renders, func(a, b *simulate.Render) int { return fieldpath.Count(a.Input.Spec) - fieldpath.Count(b.Input.Spec) })

	for _, r := range renders {
		c := newContext(m, r.Input)
		c.cluster = r.Cluster
		if !c.isEmpty() {
			c.origin.Fixture, c.origin.File = r.Fixture, r.File
		}
		i := slices.IndexFunc(contexts, c.equal)
		if i < 0 && len(contexts) < most {
			i = len(contexts)
			contexts = append(contexts, c)
		}
		seeds = append(seeds, seed{spec: r.Input.Spec, context: max(i, 0)})
	}
	// Where XRs are made from claims too, a Composition may count on the claim.
	if slices.ContainsFunc(renders, func(r *simulate.Render) bool { return !r.Input.Unclaimed }) {
		for i := range contexts {
			contexts[i].unclaimed = false
		}
	}
	if len(contexts) == 0 {
		contexts = append(contexts, newContext(m, renderer.Input{}))
	}
	// Where no required object is found, the fields that select them are free to vary.
	if !slices.ContainsFunc(contexts, func(c context) bool { return len(c.cluster) == 0 }) {
		contexts = append(contexts, contexts[0])
		contexts[len(contexts)-1].cluster = nil
	}
	return contexts, seeds
}

func newContext(m *simulate.Module, in renderer.Input) context {
	if !plainName.MatchString(in.Name) {
		in.Name = ""
	}
	composite := inputs.Manifest(m.XRD.API, in.Name, in.Namespace, nil)
	marks := renderer.Object{}
	for _, key := range []string{"labels", "annotations"} {
		if in.Metadata[key] != nil && len(m.Renderer.Reading().Reads(renderer.Metadata)) > 0 {
			marks[key] = in.Metadata[key]
		}
	}
	return context{
		pipeline: in.Context, marks: marks,
		origin: simulate.Origin{Generated: true}, environment: in.Environment, metadata: in.Metadata, unclaimed: in.Unclaimed,
		name: fieldpath.Text(composite, "metadata", "name"), namespace: cmp.Or(fieldpath.Text(composite, "metadata", "namespace"), in.Namespace),
	}
}

func (c context) equal(other context) bool {
	same := func(a, b renderer.Object) bool { return len(a)+len(b) == 0 || reflect.DeepEqual(a, b) }
	if !same(c.environment, other.environment) || !same(c.pipeline, other.pipeline) || !same(c.marks, other.marks) {
		return false
	}
	return len(c.cluster)+len(other.cluster) == 0 || reflect.DeepEqual(c.cluster, other.cluster)
}

// keepSelecting holds the text that selects a fixture's required objects fixed in that context.
// With any other they would not be found, and what the module does with them would go untried.
func (s *searcher) keepSelecting(seeds []seed) {
	for i, c := range s.contexts {
		first := slices.IndexFunc(seeds, func(seed seed) bool { return seed.context == i })
		if len(c.cluster) == 0 || first < 0 {
			continue
		}
		like := s.space.Like(seeds[first].spec, i)
		for _, kept := range like.Active()[1:] {
			f := kept.Field
			if f.Schema.Type != "string" || len(f.Schema.Enum) > 0 || !slices.Contains(f.Choices, kept) {
				continue
			}
			if !s.Renderer.Reading().SelectsBy(strings.Split(f.String(), ".")) {
				continue
			}
			for _, other := range f.Choices {
				if other != kept {
					s.plan.Avoid([]*specgen.Choice{like[0], other})
				}
			}
		}
	}
}

// nameFor returns the composite's name in an input.
func (s *searcher) nameFor(in input) string {
	return cmp.Or(in.name, s.contexts[in.row.Context()].name)
}
