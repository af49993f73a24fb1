package search

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// An imported type, such as Kubernetes' Toleration, admits much that the API server refuses, and the
// author cannot edit it. Where it is passed on unchanged, a few samples stand for all that is in it,
// and what is refused within it is one warning.

// The survey takes at most so many renders, and looks so many levels into the types that are taken apart.
const (
	mostSurveyRenders = 8
	mostSurveyLevels  = 3
)

// isForeign reports whether the field at a path has no line of its own in the author's files.
func (s *searcher) isForeign(path fieldpath.Path) bool {
	at := s.XRD.Place(path)
	return at == s.XRD.Place(path[:len(path)-1]) && at != s.XRD.APIPlace(nil)
}

// part is a schema within that of the spec.
type part struct {
	path   fieldpath.Path
	schema *extv1.JSONSchemaProps
	// named tells a struct's field from the members of a collection.
	named bool
}

func (p part) parts() []part {
	var parts []part
	for _, name := range slices.Sorted(maps.Keys(p.schema.Properties)) {
		parts = append(parts, part{path: p.path.Key(name), schema: new(p.schema.Properties[name]), named: true})
	}
	if p.schema.Items != nil && p.schema.Items.Schema != nil {
		parts = append(parts, part{path: p.path.Index(0), schema: p.schema.Items.Schema})
	}
	if p.schema.AdditionalProperties != nil && p.schema.AdditionalProperties.Schema != nil {
		parts = append(parts, part{path: p.path.Key("*"), schema: p.schema.AdditionalProperties.Schema})
	}
	return parts
}

// origins reports whether any of the named fields within a part is a dependency's, and any the author's.
func (s *searcher) origins(p part) (foreign, own bool) {
	for _, inner := range p.parts() {
		if inner.named {
			isForeign := s.isForeign(inner.path)
			foreign = foreign || isForeign
			own = own || !isForeign
		}
		foreignWithin, ownWithin := s.origins(inner)
		foreign = foreign || foreignWithin
		own = own || ownWithin
	}
	return foreign, own
}

// importedTypes returns the outermost fields within a part that hold nothing of the author's.
func (s *searcher) importedTypes(p part) []part {
	var found []part
	for _, inner := range p.parts() {
		foreign, own := s.origins(inner)
		isCollection := len(inner.schema.Properties) == 0 && len(inner.parts()) > 0
		if inner.named && !own && (foreign || isCollection && s.isForeign(inner.path)) {
			found = append(found, inner)
		} else {
			found = append(found, s.importedTypes(inner)...)
		}
	}
	return found
}

func pathsOf(parts []part) []fieldpath.Path {
	paths := make([]fieldpath.Path, len(parts))
	for i, p := range parts {
		paths[i] = p.path
	}
	return paths
}

// surveyImported returns the space to search, in which the imported types that are passed on are sampled.
func (s *searcher) surveyImported() *specgen.Space {
	var sampled []part
	unknown := s.importedTypes(part{path: fieldpath.New("spec"), schema: s.XRD.Spec})
	survey := &survey{searcher: s, renders: mostSurveyRenders}
	for level := 0; level < mostSurveyLevels && len(unknown) > 0; level++ {
		survey.space = s.newSpace(pathsOf(slices.Concat(sampled, unknown)))
		var within []part
		takenApart := survey.takenApart(unknown)
		for _, p := range unknown {
			if slices.ContainsFunc(takenApart, func(other part) bool { return other.schema == p.schema }) {
				within = append(within, s.importedTypes(p)...)
			} else {
				sampled = append(sampled, p)
			}
		}
		if len(takenApart) == 0 {
			return survey.space
		}
		unknown = within
	}
	return s.newSpace(pathsOf(slices.Concat(sampled, unknown)))
}

// survey renders samples of imported types, to see which of them arrive in an object as they are.
type survey struct {
	*searcher
	space   *specgen.Space
	renders int
	// plain is set once it turns out that the switches cannot all be on.
	plain bool
}

// takenApart returns those of the types whose samples do not arrive.
func (s *survey) takenApart(types []part) []part {
	if s.renders <= 0 {
		return types
	}
	s.renders--
	row := s.start()
	fields := make([]*specgen.Field, len(types))
	for i, p := range types {
		at := slices.IndexFunc(s.space.Fields, func(f *specgen.Field) bool { return f.Sampled && slices.Equal(f.Path, p.path) })
		if at >= 0 { // it is not where an enum lists the values around it
			fields[i] = s.space.Fields[at]
			row = row.With(fields[i].Fullest())
		}
	}
	r := s.renderOnly(input{row: row}, s.space.Spec(row))
	switch {
	case r != nil:
		var lost []part
		for i, p := range types {
			if fields[i] != nil && !arrives(r, fields[i].Fullest().Value) {
				lost = append(lost, p)
			}
		}
		return lost
	case !s.plain:
		s.plain = true
		return s.takenApart(types)
	case len(types) > 1:
		half := len(types) / 2
		return slices.Concat(s.takenApart(types[:half]), s.takenApart(types[half:]))
	}
	return types
}

// start returns the row that samples are put into: the largest fixture's, with every boolean on.
func (s *survey) start() specgen.Row {
	row := s.space.Base()
	if len(s.seeds) > 0 {
		largest := s.seeds[len(s.seeds)-1]
		row = s.space.Like(largest.spec, largest.context)
	}
	for _, f := range s.space.Fields {
		if f.Schema.Type == "boolean" && f.Default == false && !s.plain {
			row = row.With(f.Exact(true))
		}
	}
	return row
}

// arrives reports whether some object of a render holds a value.
func arrives(r *simulate.Render, value any) bool {
	found := false
	for _, resources := range []map[string]renderer.Resource{r.Result.Resources, r.Result.Held} {
		for _, resource := range resources {
			fieldpath.Walk(resource.Object, func(_ fieldpath.Path, there any) bool {
				found = found || holds(there, value)
				return !found
			})
		}
	}
	return found
}

// holds reports whether a rendered value is a given one, to which the transform may have added.
func holds(rendered, given any) bool {
	if fieldpath.Count(given) == 1 {
		return reflect.DeepEqual(rendered, given)
	}
	return contains(rendered, given)
}

func contains(rendered, given any) bool {
	switch given := given.(type) {
	case renderer.Object:
		fields, isObject := rendered.(renderer.Object)
		for key, value := range given {
			if !isObject || !contains(fields[key], value) {
				return false
			}
		}
		return isObject
	case []any:
		items, isList := rendered.([]any)
		for _, item := range given {
			if !slices.ContainsFunc(items, func(other any) bool { return holds(other, item) }) {
				return false
			}
		}
		return isList
	}
	return rendered == given
}

// importedFields returns the fields that are sampled, and the structs of which a dependency declares some field.
func (s *searcher) importedFields() []*specgen.Field {
	var fields []*specgen.Field
	for _, f := range s.space.Fields {
		isImported := f.Sampled
		for name := range f.Schema.Properties {
			isImported = isImported || f.Parent != nil && s.isForeign(f.Path.Key(name))
		}
		if isImported {
			fields = append(fields, f)
		}
	}
	return fields
}

// passedOnFault is a fault within the value of an imported field, which an object holds unchanged.
type passedOnFault struct {
	finding.Fault
	field *specgen.Field
	row   specgen.Row
}

// passedOnField returns the imported field whose generated value a finding lies within, or nil.
// along leads to what the finding is about.
func (s *searcher) passedOnField(r *simulate.Render, row specgen.Row, f lint.Finding, along []located) *specgen.Field {
	// The type may be the wrong one for its place.
	if len(along) == 0 || isMisshapen(f) {
		return nil
	}
	last := along[len(along)-1]
	for _, field := range s.imported {
		for _, given := range field.ValuesIn(r.Input.Spec) {
			for _, there := range along[1:] {
				if s.bringsFault(field.Path, given, there, last) && len(s.inventedWithin(row, field)) > 0 {
					return field
				}
			}
		}
	}
	return nil
}

// bringsFault reports whether the value of the spec at a path, or an item of it, is the one there, and has
// the faulty value from a dependency's declaration.
func (s *searcher) bringsFault(path fieldpath.Path, given any, there, faulty located) bool {
	if items, isList := given.([]any); isList {
		return slices.ContainsFunc(items, func(item any) bool { return s.bringsFault(path.Index(0), item, there, faulty) })
	}
	within := faulty.path[len(there.path):]
	_, brought := within.Get(given)
	// An empty value stands in many places, so it is only known by its name.
	isNamesake := strings.Contains(strings.ToLower(lastKey(there.path)), strings.ToLower(lastKey(path)))
	if fieldpath.Count(given) == 1 && !isNamesake {
		return false
	}
	return brought && holds(there.value, given) && (len(within) == 0 || s.isForeign(path.Join(within)))
}

func lastKey(path fieldpath.Path) string {
	for _, step := range slices.Backward(path) {
		if !step.IsIndex {
			return step.Key
		}
	}
	return ""
}

// inventedWithin returns the choices at or below a field that are neither a fixture's nor the base's.
func (s *searcher) inventedWithin(row specgen.Row, field *specgen.Field) []*specgen.Choice {
	return slices.DeleteFunc(row.Active(), func(c *specgen.Choice) bool {
		isWithin := c.Field == field || c.Field.Below(field)
		return !isWithin || c.Known || c == s.space.Base().Of(c.Field) && !c.Free
	})
}

func (s *searcher) notePassedOn(t *trial) {
	for _, f := range t.inside {
		isNoted := slices.ContainsFunc(s.passedOn, func(other passedOnFault) bool { return other.field == f.field })
		if f.Severity == lint.Error && t.offered() && !isNoted {
			s.passedOn = append(s.passedOn, f)
		}
	}
}

// reportPassedOn makes one warning of the faults within imported types.
func (s *searcher) reportPassedOn() {
	if len(s.passedOn) == 0 {
		return
	}
	defer s.budget.explain()()
	// The smallest value makes the plainest example.
	size := func(f passedOnFault) int { return fieldpath.Count(f.field.ValuesIn(s.space.Spec(f.row))) }
	first := slices.MinFunc(s.passedOn, func(a, b passedOnFault) int { return size(a) - size(b) })
	faultIn := func(row specgen.Row) int {
		return slices.IndexFunc(s.try(input{row: row}).inside, func(f passedOnFault) bool { return f.ID == first.ID })
	}
	suspects := slices.Concat(s.inventedWithin(first.row, first.field), s.space.Changes(first.row))
	culprits := s.space.Minimize(suspects, func(row specgen.Row) bool { return faultIn(row) >= 0 })
	w := &witness{searcher: s, input: input{row: first.row}}
	least := s.space.Base().With(culprits...)
	if faultIn(least) >= 0 {
		w.row = least
		first.Fault = s.try(w.input).inside[faultIn(least)].Fault
	}
	found := w.newFound(&first.Fault, culprits)
	found.Severity = lint.Warning
	found.gap = gapOfImported
	found.Remedy = fmt.Sprintf("%s is passed on unchanged, and its type allows more than the API server does: add the constraints that you need "+
		"where it is declared, or silence this line if an XR with such a value may fail to reconcile", first.field)
	for _, other := range s.passedOn {
		if other.field != first.field {
			found.Related = append(found.Related, lint.Related{Place: other.Place, Message: other.field.String() + " is passed on in the same way"})
		}
	}
	s.order = slices.Insert(s.order, 0, found)
}
