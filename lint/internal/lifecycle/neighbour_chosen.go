package lifecycle

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
)

// withoutChosen leaves out the clashes that the users of two XRs avoid by giving other values.
func (p *player) withoutChosen(clashes []clash, first *simulate.Render, in renderer.Input) []clash {
	all := p.editsOf(in.Spec, true)
	given := chosenValues(in.Spec, all)
	edits := slices.DeleteFunc(all, func(e edit) bool { return e.kind != change && e.kind != changeInItem && e.kind != choose })
	clashes = slices.DeleteFunc(clashes, func(c clash) bool {
		words := strings.FieldsFunc(c.text, isSeparator)
		return slices.ContainsFunc(given, func(text string) bool { return hasRun(words, strings.FieldsFunc(text, isSeparator)) })
	})
	if len(clashes) == 0 || len(edits) == 0 {
		return clashes
	}
	// A value may also reach a name in another form, such as a hash.
	in.Spec = edited(in.Spec, edits)
	varied := p.reconcile(first, in)
	if varied.Err != nil {
		return clashes
	}
	still := clashesOf(first, varied)
	return slices.DeleteFunc(clashes, func(c clash) bool {
		isSame := func(other clash) bool { return other.object == c.object && slices.Equal(other.path, c.path) }
		return varied.Object(c.object.Key) != nil && !slices.ContainsFunc(still, isSame)
	})
}

// lowestNodePort is where the default range of node ports starts.
const lowestNodePort = 30000

// chosenValues returns the texts, node ports and keys of maps in a spec.
func chosenValues(spec renderer.Object, edits []edit) []string {
	var given []string
	fieldpath.Walk(spec, func(_ fieldpath.Path, value any) bool {
		if text, _ := value.(string); text != "" {
			given = append(given, text)
		}
		if number, _ := value.(int64); number >= lowestNodePort {
			given = append(given, fmt.Sprint(number))
		}
		return true
	})
	for _, e := range edits {
		removesEntry := e.kind == remove && e.field.IsMap() && len(e.path) > len(e.field.Path)
		if removesEntry {
			entries, _ := e.path[1 : len(e.path)-1].Get(spec)
			given = append(given, fieldpath.Root(entries).Keys()...)
		}
	}
	return given
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// hasRun reports whether some words stand, in order and side by side, among others.
func hasRun(words, run []string) bool {
	for i := 0; len(run) > 0 && i+len(run) <= len(words); i++ {
		if slices.EqualFunc(words[i:i+len(run)], run, strings.EqualFold) {
			return true
		}
	}
	return false
}
