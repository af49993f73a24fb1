package specgen

import (
	"regexp"
	"slices"
	"strconv"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// The most members that a collection is given, among other choices and alone.
const (
	packedItems = 6
	maxItems    = 100
)

func (s *Space) addSizes(f *Field, least, most *int64) {
	low, high := 0, maxItems
	if least != nil {
		low = int(min(*least, maxItems))
	}
	if most != nil {
		high = int(min(*most, maxItems))
	}
	add := func(count int, role role) {
		isDefault := count == 0 && f.Default != nil && size(f.Default) == 0
		if count < low || count > high || isDefault || slices.ContainsFunc(f.Choices, func(c *Choice) bool { return c.Kind == Items && c.Count == count }) {
			return
		}
		// Sizes multiply where collections nest.
		if count > max(low, packedItems) || count > max(low, 1) && f.nested() {
			role = costly
		}
		f.Choices = append(f.Choices, &Choice{Kind: Items, Count: count, role: role, Free: most == nil && count > low+3})
	}
	add(low, toggle)
	add(1, toggle)
	add(max(low+1, 2), extreme)
	for _, n := range s.options.Hints.Of(f.Name).Numbers {
		add(int(n), extra)
		add(int(n)+1, extra)
	}
	if most != nil && *most <= maxItems {
		add(high, extra)
	}
	if s.options.Deep {
		add(min(high, 65), costly)
	}
	if len(f.Choices) == 0 {
		f.Choices = append(f.Choices, &Choice{Kind: Items, Count: low})
	}
}

func size(collection any) int {
	entries, _ := collection.(Object)
	items, _ := collection.([]any)
	return len(entries) + len(items)
}

// addRepeats leaves out the repeats that the list's type forbids.
func addRepeats(f *Field) {
	schema := f.Schema
	if schema.MaxItems != nil && *schema.MaxItems < 2 || f.nested() {
		return
	}
	count := 2
	if schema.MinItems != nil {
		count = max(count, int(min(*schema.MinItems, maxItems)))
	}
	if schema.XListType == nil || *schema.XListType == "atomic" {
		f.Choices = append(f.Choices, &Choice{Kind: Repeated, Count: count, role: extreme})
	}
	const maxShared = 6
	for _, property := range f.member.properties[:min(maxShared, len(f.member.properties))] {
		if len(f.member.properties) > 1 && property.scalar() && !slices.Equal(schema.XListMapKeys, []string{property.Name}) {
			f.Choices = append(f.Choices, &Choice{Kind: Repeated, Count: count, Shared: property, role: extra})
		}
	}
}

const celString = `"(?:[^"\\]|\\.)*"`

var (
	keyTest    = regexp.MustCompile(`(!\(?)?k(?:\.matches\((` + celString + `)\)| in \[([^\]]*)\])`)
	keyLiteral = regexp.MustCompile(celString)
)

// keySchema reads back the CEL rule into which a map's key pattern is translated.
func keySchema(schema *props) *props {
	keys := &props{Type: "string"}
	for _, rule := range schema.XValidations {
		for _, test := range keyTest.FindAllStringSubmatch(rule.Rule, -1) {
			var branch props
			branch.Pattern, _ = strconv.Unquote(test[2])
			for _, name := range keyLiteral.FindAllString(test[3], -1) {
				branch.Enum = append(branch.Enum, extv1.JSON{Raw: []byte(name)})
			}
			if test[1] == "" {
				keys.AnyOf = append(keys.AnyOf, branch)
			} else {
				keys.AllOf = append(keys.AllOf, props{Not: &branch})
			}
		}
	}
	return keys
}
