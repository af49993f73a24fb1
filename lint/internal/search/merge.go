package search

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// gapOfImported is shared by all that is refused within imported types.
const gapOfImported = "imported"

// gapOfLoose is shared by all that a field's free values break.
func gapOfLoose(f *specgen.Field) string {
	if f.Sampled {
		return gapOfImported
	}
	return fmt.Sprint("loose ", f, f.IsKey)
}

// gap is equal for the remedies of which one does for all: the limits of one kind on one field, and equal constraints.
func (r remedy) gap() string {
	switch {
	case !r.closes:
		return ""
	case r.isLimit():
		return fmt.Sprint(r.Kind, r.Field, r.OfKeys, strings.TrimSuffix(r.Operator, "="))
	}
	return fmt.Sprint(r.Kind, r.Field, r.OfKeys, r.Value)
}

func (r remedy) isLimit() bool {
	return slices.Contains([]renderer.RemedyKind{renderer.MaxLength, renderer.MaxNameLength, renderer.MaxItems, renderer.MaxProperties, renderer.Bound}, r.Kind)
}

// tighter reports whether a limit keeps out more than another of its kind.
func (r remedy) tighter(other remedy) bool {
	if !r.isLimit() || r.gap() != other.gap() {
		return false
	}
	own, _ := strconv.ParseFloat(r.Value, 64) // a limit is a number
	others, _ := strconv.ParseFloat(other.Value, 64)
	if strings.HasPrefix(r.Operator, ">") {
		return own > others
	}
	return own < others
}

// merged drops what is withheld, and makes one finding of those with one gap: the one with the tightest limit.
func (s *searcher) merged() []*Found {
	var groups [][]*Found
	for _, found := range s.order {
		if found.withheld {
			continue
		}
		i := slices.IndexFunc(groups, func(group []*Found) bool {
			return found.gap != "" && group[0].gap == found.gap && group[0].Severity == found.Severity
		})
		switch {
		case i < 0:
			groups = append(groups, []*Found{found})
		case found.remedy.tighter(groups[i][0].remedy):
			groups[i] = slices.Insert(groups[i], 0, found)
		default:
			groups[i] = append(groups[i], found)
		}
	}
	var all []*Found
	for _, group := range groups {
		first := group[0]
		for _, other := range finding.FirstFew(group[1:]) {
			first.Related = finding.AddRelated(first.Finding, other.Place, finding.SameReason)
		}
		if first.remedy.exists() {
			first.Remedy = cmp.Or(s.Renderer.Word(first.remedy.Remedy), first.Remedy)
		}
		all = append(all, first)
	}
	return all
}

// tryLimitsElsewhere renders the richest specs with every value that a proposed limit still admits.
// Another branch may need a tighter one.
func (s *searcher) tryLimitsElsewhere() {
	defer s.budget.explain()()
	for _, rich := range s.seen.richest() {
		const maxRounds = 3
		for round := 0; round < maxRounds && s.budget.canTryRemedies(); round++ {
			edges := s.edges()
			if len(edges) == 0 {
				return
			}
			t := s.try(input{row: rich.row.With(edges...)})
			for _, f := range t.faults {
				earlier := s.found[f.ID]
				if earlier != nil && earlier.remedy.edge != nil {
					delete(s.found, f.ID)
					s.explain(t, f)
				}
			}
			s.explainRest()
			if slices.Equal(edges, s.edges()) {
				break
			}
		}
	}
}

// edges returns the last value within the tightest limit on each field.
func (s *searcher) edges() []*specgen.Choice {
	var edges []*specgen.Choice
	for _, found := range s.order {
		isLooser := slices.ContainsFunc(s.order, func(other *Found) bool { return other.remedy.tighter(found.remedy) })
		if found.remedy.edge != nil && !isLooser {
			edges = append(edges, found.remedy.edge)
		}
	}
	return edges
}

// excludeToo adds to a remedy that excludes one value another that clashes in the same way.
func (f *Found) excludeToo(t *trial, fault finding.Fault) {
	const maxExcluded = 4
	r := &f.remedy
	if r.Kind != renderer.Exclude || r.field == nil || len(r.Also) == maxExcluded {
		return
	}
	c := t.row.Of(r.field)
	text := fmt.Sprint(c.Value)
	isMentioned := c.Value != nil && text != "" && mentions(fault.Message, text)
	if !isMentioned || c.Known || slices.Contains(r.field.Choices, c) {
		return
	}
	also := renderer.Remedy{Kind: renderer.Exclude, Value: jsontext.Compact(c.Value)}
	if also.Value != r.Value && !slices.ContainsFunc(r.Also, func(other renderer.Remedy) bool { return other.Value == also.Value }) {
		r.Also = append(r.Also, also)
	}
}
