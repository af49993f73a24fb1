package gotemplate

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

var (
	writtenName = regexp.MustCompile(regexp.QuoteMeta(NameAnnotation) + `["']?:(.*)`)
	fixedName   = regexp.MustCompile(`^\s*["']?([\w.-]+)["']?\s*$`)
	anyComment  = regexp.MustCompile(`(?s:\{\{-? */\*.*?\*/)|(?m:(?:^|[ \t])# .*|^[ \t]*#.*)`)
)

// resourceNames returns the names that the template gives resources, each with what decides
// whether it is printed. One that is computed is renderer.Any.
func (p *program) resourceNames() map[string]refs {
	names := maps.Clone(p.names)
	text := anyComment.ReplaceAllStringFunc(p.text, func(comment string) string { return strings.Repeat(" ", len(comment)) })
	for _, at := range writtenName.FindAllStringSubmatchIndex(text, -1) {
		name := renderer.Any
		if fixed := fixedName.FindStringSubmatch(text[at[2]:at[3]]); fixed != nil {
			name = fixed[1]
		}
		names[name] = names[name].with(p.controlAt(at[0]))
	}
	return names
}

// controlAt returns what decides whether the text at an offset is printed.
func (p *program) controlAt(offset int) refs {
	nearest := 0
	for start := range p.textControl {
		if start <= offset {
			nearest = max(nearest, start)
		}
	}
	return p.textControl[nearest]
}

func (p *program) readNames(reading *step.Reading) {
	if reading.Conditions == nil {
		reading.Conditions = map[string][]string{}
	}
	for _, name := range slices.Sorted(maps.Keys(p.resources)) {
		reading.Keys = union(reading.Keys, []string{name})
		conditions := reading.Conditions[name]
		for _, path := range p.resources[name].paths() {
			conditions = append(conditions, step.Spell(path))
		}
		reading.Conditions[name] = conditions
	}
}
