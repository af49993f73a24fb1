package finding

import (
	"regexp"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
)

// OfRefusal places what the API server says of an object.
func OfRefusal(o *simulate.Object, problem apiserver.Problem) lint.Finding {
	f := About(o, problem.Path, "%s", problem)
	f.Cause, f.Related = string(problem.Class), AlsoPlaces(o, problem.Also)
	f.Constraint = ConstraintFor(problem)
	if _, written := problem.Path.Get(o.Body); !written && len(problem.Path) > 0 {
		f.Cause += problem.Path[len(problem.Path)-1].Key
	}
	if problem.Class == apply.UnknownField {
		f.Place = o.LabelPlace(problem.Path)
		if plainName.MatchString(problem.Meant) {
			f.Fix = ReplaceOnLine(f.Place, problem.Path[len(problem.Path)-1].Key, problem.Meant)
		} else if at := misplacedStruct(o, problem.Path); !at.IsZero() {
			f.Place, f.Related = at, append(f.Related, lint.Related{Place: f.Place, Message: "the field is written here"})
		}
	}
	return f
}

// misplacedStruct returns the reference that brings an unknown field, if no field that it brings
// is known. With `selector: _labels` the labels are sound, and their use is not.
func misplacedStruct(o *simulate.Object, unknown fieldpath.Path) lint.Place {
	parent := unknown[:len(unknown)-1]
	written, _ := parent.Get(o.Body)
	fields, _ := written.(renderer.Object)
	known := len(fields)
	for _, p := range o.Verdict.Refusals {
		if p.Class == apply.UnknownField && len(p.Path) == len(unknown) && p.Path.HasPrefix(parent) {
			known--
		}
	}
	if len(parent) == 0 || known > 0 {
		return lint.Place{}
	}
	// Place gives a value that fits on its line, and otherwise the label.
	if at := o.Place(parent); at != o.LabelPlace(parent) && !source.SameLine(at, o.LabelPlace(unknown)) {
		return at
	}
	return lint.Place{}
}

// plainName matches a field's name that needs no quotes in any language.
var plainName = regexp.MustCompile(`^\w+$`)

// AlsoPlaces points at the other fields that share a fault.
func AlsoPlaces(o *simulate.Object, paths []fieldpath.Path) []lint.Related {
	var related []lint.Related
	for _, path := range FirstFew(paths) {
		related = append(related, lint.Related{Place: o.Place(path), Message: path.String() + " is set here"})
	}
	return related
}

// NullRemedy is for a field that a template leaves null.
const NullRemedy = "print the field only where it has a value, as in `{{ with … }}`, and pipe text that may be empty through `quote`"
