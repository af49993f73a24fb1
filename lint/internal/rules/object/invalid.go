package object

import (
	"regexp"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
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

func refusalRemedy(p *check.Pass, problem apply.Problem) string {
	switch {
	case problem.Class != apply.WrongType:
	case wantsText.MatchString(problem.Message):
		return p.Renderer.Word(renderer.Remedy{Kind: renderer.AsText})
	case wantsWhole.MatchString(problem.Message):
		return p.Renderer.Word(renderer.Remedy{Kind: renderer.AsWholeNumber})
	case wantsList.MatchString(problem.Message):
		return p.Renderer.Word(renderer.Remedy{Kind: renderer.AsList})
	}
	return refusalRemedies[problem.Class]
}

func checkRefusals(p *check.Pass, o *simulate.Object) {
	for _, problem := range finding.FirstFew(o.Verdict.Refusals) {
		name := problem.Path.HasPrefix(compose.NamePath) || problem.Path.HasPrefix(fieldpath.New("metadata", "generateName"))
		generated := fieldpath.Text(o.Body, "metadata", "name") == ""
		if name && !compose.ValidName(o.GroupKind, o.Name()) {
			continue // compose/name says so
		}
		f := finding.OfRefusal(o, problem)
		f.Remedy = refusalRemedy(p, problem)
		if name && generated {
			f.Cause, f.Remedy = "name", "Crossplane derives this name from the composite's; give the object a name that suits its kind"
		}
		p.Report(f)
	}
}
