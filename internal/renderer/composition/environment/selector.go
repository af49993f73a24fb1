package environment

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	xpfieldpath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

type selector struct {
	Mode        string  `json:"mode"`
	MaxMatch    *int    `json:"maxMatch"`
	MinMatch    int     `json:"minMatch"`
	SortBy      string  `json:"sortByFieldPath"`
	MatchLabels []label `json:"matchLabels"`
}

type label struct {
	Type   string  `json:"type"`
	Key    string  `json:"key"`
	Path   string  `json:"valueFromFieldPath"`
	Policy string  `json:"fromFieldPathPolicy"`
	Value  *string `json:"value"`

	place source.Place
}

const (
	fromComposite   = "FromCompositeFieldPath"
	fromEnvironment = "FromEnvironmentFieldPath"
)

func (s *selector) validate(doc *yamlfile.Document) []renderer.Problem {
	var problems []renderer.Problem
	report := func(at source.Place, message string) { problems = append(problems, step.Invalid(at, "%s", message)) }
	switch {
	case doc.Value == nil:
		report(doc.Place(nil), "an entry of type Selector needs a selector")
	case !slices.Contains([]string{"", "Single", "Multiple"}, s.Mode):
		report(doc.Place(fieldpath.New("mode")), "mode must be Single or Multiple")
	case s.MinMatch < 0 || s.MaxMatch != nil && *s.MaxMatch < 0:
		report(doc.Place(nil), "minMatch and maxMatch cannot be negative")
	}
	for i := range s.MatchLabels {
		l := &s.MatchLabels[i]
		l.Type = cmp.Or(l.Type, fromComposite)
		l.place = doc.Place(fieldpath.New("matchLabels").Index(i).Key("valueFromFieldPath"))
		if l.Type == "Value" && l.Value == nil {
			report(l.place, "a label of type Value needs a value")
		}
		if (l.Type == fromComposite || l.Type == fromEnvironment) && l.Path == "" {
			report(l.place, "a label needs valueFromFieldPath, or type: Value")
		}
	}
	return problems
}

// labels returns the labels to select by. It opens the environment where one is not known offline.
func (s selector) labels(composite step.Object, state *step.State) (map[string]string, *renderer.Problem) {
	labels := map[string]string{}
	for _, l := range s.MatchLabels {
		from := composite
		switch l.Type {
		case "Value":
			labels[l.Key] = *l.Value
			continue
		case fromEnvironment:
			from, _ = state.Context[step.EnvironmentKey].(step.Object)
		case fromComposite:
		default:
			continue
		}
		value, err := xpfieldpath.Pave(from).GetString(l.Path)
		switch {
		case l.Type == fromEnvironment && state.Doubts(slices.Concat(step.EnvironmentPath, step.Segments(l.Path)), err == nil):
			state.OpenContext(step.EnvironmentKey)
			return nil, nil
		case err == nil:
			labels[l.Key] = value
		case l.Policy != "Optional":
			return nil, &renderer.Problem{
				Code: renderer.AbsentField, Field: l.Path[strings.LastIndex(l.Path, ".")+1:], Place: l.place,
				Message: fmt.Sprintf("the selector needs %s as a string, and it is absent or of another type", l.Path),
				Remedy:  "make the field required or give it a default, or set fromFieldPathPolicy: Optional",
			}
		}
	}
	return labels, nil
}

// bounds returns how many configs may match.
func (s selector) bounds() (least, most int) {
	if s.Mode == "Multiple" {
		return s.MinMatch, math.MaxInt
	}
	return 1, 1
}

// order sorts the configs, and keeps as many as the selector takes.
func (s selector) order(configs []step.Object, at source.Place) ([]step.Object, *renderer.Problem) {
	if s.Mode != "Multiple" {
		return configs, nil
	}
	path := cmp.Or(s.SortBy, "metadata.name")
	keyOf := func(config step.Object) any {
		key, _ := xpfieldpath.Pave(config).GetValue(path) // one that is absent sorts first
		return step.Doubles(key)
	}
	types := map[reflect.Type]bool{}
	for _, config := range configs {
		types[reflect.TypeOf(keyOf(config))] = true
	}
	delete(types, nil)
	sortable := len(types) == 0 || types[reflect.TypeFor[string]()] || types[reflect.TypeFor[float64]()]
	if len(types) > 1 || !sortable && len(configs) > 1 {
		return nil, &renderer.Problem{Place: at, Message: "the configs cannot be sorted by " + path, Remedy: "sort by a field that is always a string, or always a number"}
	}
	sorted := slices.Clone(configs)
	slices.SortStableFunc(sorted, func(a, b step.Object) int {
		return cmp.Or(compareAs[string](keyOf(a), keyOf(b)), compareAs[float64](keyOf(a), keyOf(b)))
	})
	if s.MaxMatch != nil {
		sorted = sorted[:min(len(sorted), *s.MaxMatch)]
	}
	return sorted, nil
}

func compareAs[T cmp.Ordered](a, b any) int {
	first, _ := a.(T)
	second, _ := b.(T)
	return cmp.Compare(first, second)
}
