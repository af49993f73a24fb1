package search

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// A long enum has only its boundaries among its choices. What its other values need depends on where
// they go: a lookup or a branch takes a render for each, a field that the API server checks takes
// only its verdict on each, and free text takes nothing.

// tryUnlisted tries the other values of long enums, and reports whether none that matters was left out.
func (s *searcher) tryUnlisted() bool {
	rich := s.seen.richest()
	if len(rich) == 0 {
		return true
	}
	complete := true
	for _, f := range s.space.Fields {
		if len(f.Unlisted) == 0 {
			continue
		}
		row := rich[0].row
		c := s.copiesOf(f, row)
		if c == nil {
			complete = s.tryEach(row, f.Unlisted, s.budget.looking) && complete
			continue
		}
		refused, isDone := c.refused(f.Unlisted, s.budget.share(25))
		complete = s.tryEach(row, refused, s.budget.looking) && isDone && complete
		// The transform may still hold the value to a constraint of its own.
		s.tryEach(row, f.Unlisted, s.budget.spare)
	}
	return complete
}

// tryEach renders a row with each of some choices, and reports whether the limit allowed that.
func (s *searcher) tryEach(row specgen.Row, choices []*specgen.Choice, limit int) bool {
	for batch := range slices.Chunk(choices, s.budget.batch) {
		if !s.within(limit) {
			return false
		}
		var all []input
		for _, c := range batch {
			all = append(all, input{row: row.With(c)})
		}
		s.tryAll(all)
		s.explainRest()
	}
	return true
}

// copies is the objects of a render into which a field's value is copied.
type copies struct {
	*searcher
	value   string
	objects []*simulate.Object
}

// copiesOf returns nil unless another value of the field changes nothing in a row's objects but that text.
func (s *searcher) copiesOf(f *specgen.Field, row specgen.Row) *copies {
	first, last := f.Unlisted[0], f.Unlisted[len(f.Unlisted)-1]
	was, isText := first.Value.(string)
	is, _ := last.Value.(string)
	if !isText || was == "" || was == is {
		return nil
	}
	if hint := s.hints.Of(f.Name); hint.Branches && len(hint.Texts) == 0 {
		return nil
	}
	one := s.renderOnly(input{row: row}, s.space.Spec(row.With(first)))
	other := s.renderOnly(input{row: row}, s.space.Spec(row.With(last)))
	if one == nil || other == nil || len(one.Objects()) != len(other.Objects()) {
		return nil
	}
	c := &copies{searcher: s, value: was}
	for i, o := range one.Objects() {
		changed := other.Objects()[i].Body
		if reflect.DeepEqual(o.Body, changed) {
			continue
		}
		if !reflect.DeepEqual(replaced(o.Body, was, is), changed) || len(o.Verdict.Refusals) > 0 {
			return nil
		}
		c.objects = append(c.objects, o)
	}
	if len(c.objects) == 0 {
		return nil // it may be looked up, and give the same both times
	}
	return c
}

// refused returns the first few choices that the API server refuses in the value's place, and whether
// the limit allowed asking about all.
func (c *copies) refused(choices []*specgen.Choice, limit int) (refused []*specgen.Choice, isDone bool) {
	const maxRefused = 4
	if c.accepts(strings.Repeat("Free text! ", 30)) {
		return nil, true
	}
	for _, choice := range choices {
		if !c.within(limit) {
			return refused, false
		}
		if !c.accepts(fmt.Sprint(choice.Value)) {
			refused = append(refused, choice)
		}
		if len(refused) == maxRefused {
			break
		}
	}
	return refused, true
}

// accepts reports whether the API server takes the objects with another text in place of the value.
func (c *copies) accepts(text string) bool {
	for _, o := range c.objects {
		// Without a schema, only the metadata is checked, which the boundaries have tried.
		if o.Kind.Status == apiserver.Unknown {
			continue
		}
		sent, _ := replaced(o.Sent, c.value, text).(renderer.Object)
		c.budget.spend(fieldpath.Count(sent))
		if len(o.Server.Apply(sent, nil).Refusals) > 0 {
			return false
		}
	}
	return true
}

// replaced returns a copy of a value with another text in its strings and keys.
func replaced(value any, old, text string) any {
	switch value := value.(type) {
	case renderer.Object:
		fields := make(renderer.Object, len(value))
		for key, item := range value {
			fields[strings.ReplaceAll(key, old, text)] = replaced(item, old, text)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = replaced(item, old, text)
		}
		return items
	case string:
		return strings.ReplaceAll(value, old, text)
	}
	return value
}
