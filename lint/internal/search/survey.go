package search

import (
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// The survey takes at most so many renders, and looks so many levels into the types that are taken apart.
const (
	maxSurveyRenders = 8
	maxSurveyLevels  = 3
)

// surveyImported returns the space to search, in which the imported types that are passed on are sampled.
func (s *searcher) surveyImported() *specgen.Space {
	var sampled []part
	unknown := s.importedTypes(part{path: fieldpath.New("spec"), schema: s.XRD.Spec})
	survey := &survey{searcher: s, renders: maxSurveyRenders}
	for level := 0; level < maxSurveyLevels && len(unknown) > 0; level++ {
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
