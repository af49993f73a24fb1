package search

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// sightings is what the renders have shown so far, the fixtures' included.
type sightings struct {
	module *simulate.Module
	space  *specgen.Space
	// vocabulary holds the field names and enum values of the schema, and the keys that the module spells out.
	vocabulary map[string]bool
	// shown holds each key, kind and hint, and each kind that is required.
	shown map[string]bool
	// ready holds every key, and whether it was ever ready. waiting has the first of the others.
	ready   map[string]bool
	waiting map[string]*simulate.Object
	// fixedKeys lists the keys that do not come from a generated value.
	fixedKeys []string
	// always holds the keys that every render has.
	always []string
	rich   []candidate
	// causes holds, for each key, the changes that all the rows which rendered it had.
	causes map[string][]*specgen.Choice
}

// candidate is a sound trial, with what it renders.
type candidate struct {
	trial *trial
	keys  []string
	size  int
}

func newSightings(m *simulate.Module, space *specgen.Space) *sightings {
	s := &sightings{
		module: m, space: space, causes: map[string][]*specgen.Choice{},
		vocabulary: map[string]bool{}, shown: map[string]bool{}, ready: map[string]bool{},
		waiting: map[string]*simulate.Object{},
	}
	for _, f := range space.Fields {
		s.vocabulary[f.Name] = true
		for _, c := range slices.Concat(f.Choices, f.Unlisted) {
			if c.Kind == specgen.Literal {
				s.vocabulary[fmt.Sprint(c.Value)] = true
			}
		}
	}
	for _, key := range m.Renderer.Reading().ResourceKeys() {
		s.vocabulary[key] = true
	}
	for _, r := range m.Renders() {
		s.see(r, nil)
	}
	return s
}

// note records a generated render. A sound one may be picked to be looked at more closely.
func (s *sightings) note(t *trial, spec renderer.Object, r *simulate.Render, sound bool) {
	keys, news := s.see(r, s.invented(spec))
	if news {
		s.module.Remember(r)
	}
	s.noteCauses(t.row, r)
	if sound {
		c := candidate{trial: t, keys: keys}
		for _, o := range r.Objects() {
			c.size += fieldpath.Count(o.Body)
		}
		s.rich = append(s.rich, c)
	}
}

func (s *sightings) noteCauses(row specgen.Row, r *simulate.Render) {
	for _, o := range r.Objects() {
		earlier, isKnown := s.causes[o.Key]
		if !isKnown {
			s.causes[o.Key] = s.space.Changes(row)
			continue
		}
		s.causes[o.Key] = slices.DeleteFunc(earlier, func(c *specgen.Choice) bool { return row.Of(c.Field) != c })
	}
}

// brings reports whether a choice seems to be the switch that a resource is rendered under.
func (s *sightings) brings(c *specgen.Choice, key string) bool {
	return isSwitch(c) && slices.Contains(s.causes[key], c)
}

// see returns the render's fixed keys, and whether it shows something new.
func (s *sightings) see(r *simulate.Render, invented []string) (keys []string, news bool) {
	if r.Result == nil {
		return nil, false
	}
	before := len(s.shown)
	for _, o := range r.Objects() {
		s.ready[o.Key] = s.ready[o.Key] || o.Ready == renderer.Ready
		if !s.vocabulary[o.Key] && madeFrom(o.Key, invented) {
			s.shown[fmt.Sprint("*", o.GroupKind, o.Ready)] = true
			continue
		}
		s.shown[fmt.Sprint(o.Key, o.GroupKind, o.Ready)] = true
		keys = append(keys, o.Key)
		if r.Generated && !slices.Contains(s.fixedKeys, o.Key) {
			s.fixedKeys = append(s.fixedKeys, o.Key)
		}
		if o.Ready == renderer.NotReady && s.waiting[o.Key] == nil {
			s.waiting[o.Key] = o
		}
	}
	for _, q := range r.Result.Requirements {
		s.shown["required "+q.APIVersion+q.Kind] = true
	}
	if s.always == nil {
		s.always = slices.Sorted(maps.Keys(r.Result.Resources))
	}
	s.always = slices.DeleteFunc(s.always, func(key string) bool { return r.Object(key) == nil })
	return keys, len(s.shown) > before
}

// invented returns the texts in a generated spec, map keys included, that are not the schema's own.
func (s *sightings) invented(spec renderer.Object) (texts []string) {
	fieldpath.Walk(spec, func(at fieldpath.Path, value any) bool {
		text, _ := value.(string)
		texts = append(texts, text)
		if len(at) > 0 {
			texts = append(texts, at[len(at)-1].Key)
		}
		return true
	})
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" || s.vocabulary[text] })
}

// madeFrom reports whether a resource key seems to be made from one of the texts, or by counting.
func madeFrom(key string, texts []string) bool {
	words := strings.FieldsFunc(key, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return len(words) == 0 || strings.Trim(words[len(words)-1], "0123456789") == "" || slices.ContainsFunc(texts, func(text string) bool {
		return slices.Contains(words, text) || len(text) > 2 && strings.Contains(key, text)
	})
}

// richest returns a few sound trials that between them render every fixed key.
func (s *sightings) richest() []*trial {
	const maxPicked = 3
	var picked []*trial
	covered := map[string]bool{}
	for len(picked) < maxPicked {
		var best *candidate
		bestNew := 0
		for i, c := range s.rich {
			fresh := 0
			for _, key := range c.keys {
				if !covered[key] {
					fresh++
				}
			}
			if best == nil || fresh > bestNew || fresh == bestNew && c.size > best.size {
				best, bestNew = &s.rich[i], fresh
			}
		}
		if best == nil || bestNew == 0 && len(picked) > 0 {
			break
		}
		picked = append(picked, best.trial)
		for _, key := range best.keys {
			covered[key] = true
		}
	}
	return picked
}

// expected returns a resource key that the render of a fault's input has, once it is fixed.
func (s *sightings) expected(f *finding.Fault) string {
	if f.Resource == "" && len(s.always) > 0 {
		return s.always[0]
	}
	return f.Resource
}
