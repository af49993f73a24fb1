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

// controlAt returns what decides whether the text at an offset is printed. Nothing does in a template that is never included.
func (p *program) controlAt(offset int) refs {
	for text, control := range p.textControl {
		if int(text.Pos) <= offset && offset < int(text.Pos)+len(text.Text) {
			return control
		}
	}
	return nil
}

// noteName records a resource name that a function is given.
func (w *walker) noteName(name value) {
	w.names[name.asKey()] = w.names[name.asKey()].with(w.control)
}

// noteAnnotations records the resource name in a dict, if it has one, and returns the dict.
func (w *walker) noteAnnotations(dict value) value {
	name, isNamed := dict.fields[NameAnnotation]
	if isNamed {
		w.noteName(name)
	}
	return dict
}

func (p *program) readNames(reading *step.Reading) {
	for _, name := range slices.Sorted(maps.Keys(p.resources)) {
		reading.AddKey(name, p.resources[name].paths())
	}
}
