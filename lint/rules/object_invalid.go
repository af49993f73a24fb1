package rules

import (
	"regexp"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var objectInvalid = &check.Rule{
	ID: "object/invalid", Severity: lint.Error,
	Summary: "The API server refuses an object",
	Doc: "Each object is shaped as Crossplane sends it, and applied by Kubernetes' own field manager, defaulting and validation, or against its CRD. " +
		"An invalid value leaves that object out; an unknown field or a wrong type ends the whole reconcile.",
	Remedy: "change the value, or narrow #Spec so that it cannot arise",
	Hooks:  check.Hooks{Object: checkRefusals},
}

var refusalRemedies = map[apply.Class]string{
	apply.UnknownField: "correct the field's name, or move it to where the kind has it",
	apply.WrongType:    "give the field a value of its type",
	apply.Missing:      "set the field",
	apply.DuplicateKey: "give each item its own key, or drop one",
}

var (
	wantsText  = regexp.MustCompile(`^must be (a|of type) string, not (a number|a boolean|integer|number|boolean)$`)
	wantsWhole = regexp.MustCompile(`^must be (a whole number, not |of type integer, not number$)`)
	wantsList  = regexp.MustCompile(`^must be (a list|of type array), not `)
)

func refusalRemedy(problem apply.Problem) string {
	switch {
	case problem.Class != apply.WrongType:
	case wantsText.MatchString(problem.Message):
		return `give the field a string; "\(x)" turns a number or a boolean into one`
	case wantsWhole.MatchString(problem.Message):
		return "give the field a whole number; div(x, y) divides to one, and x / y does not"
	case wantsList.MatchString(problem.Message):
		return "give the field a list, as in [x]"
	}
	return refusalRemedies[problem.Class]
}

// mostPerObject bounds a rule's findings on one object, since each takes a search for its line.
const mostPerObject = 20

func firstFew[T any](all []T) []T { return all[:min(len(all), mostPerObject)] }

func checkRefusals(p *check.Pass, o *simulate.Object) {
	for _, problem := range firstFew(o.Verdict.Refusals) {
		name := problem.Path.HasPrefix(namePath) || problem.Path.HasPrefix(fieldpath.New("metadata", "generateName"))
		generated := fieldpath.Text(o.Body, "metadata", "name") == ""
		if name && !compose.ValidName(o.GroupKind, o.Name()) {
			continue // compose/name says so
		}
		f := problemAbout(o, problem)
		f.Remedy = refusalRemedy(problem)
		if name && generated {
			f.Cause, f.Remedy = "name", "Crossplane derives this name from the composite's; give the object a name that suits its kind"
		}
		p.Report(f)
	}
}

// problemAbout places what the API server says of an object.
func problemAbout(o *simulate.Object, problem apiserver.Problem) lint.Finding {
	f := check.About(o, problem.Path, "%s", problem)
	f.Cause, f.Related = string(problem.Class), alsoPlaces(o, problem.Also)
	if _, written := problem.Path.Get(o.Body); !written && len(problem.Path) > 0 {
		f.Cause += problem.Path[len(problem.Path)-1].Key
	}
	if problem.Class == apply.UnknownField {
		f.Place = o.LabelPlace(problem.Path)
		if m := suggested.FindStringSubmatch(problem.Message); m != nil {
			f.Fix = replaceOnLine(f.Place, problem.Path[len(problem.Path)-1].Key, m[1])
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
	fields, _ := written.(engine.Object)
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

var suggested = regexp.MustCompile(`did you mean "(\w+)"\?`)

func alsoPlaces(o *simulate.Object, paths []fieldpath.Path) []lint.Related {
	var related []lint.Related
	for _, path := range firstFew(paths) {
		related = append(related, lint.Related{Place: o.Place(path), Message: path.String() + " is set here"})
	}
	return related
}
