package object

import (
	"slices"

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
	Summary: "The API server rejects an object",
	Doc: "Each object is shaped as Crossplane sends it, and applied by Kubernetes' own field manager, defaulting and validation, or against its CRD. " +
		"An invalid value leaves that object out; an unknown field or a wrong type ends the whole reconcile.",
	Remedy:     "change the value, or narrow #Spec so that it is not allowed",
	YAMLRemedy: "change the value, or narrow the XRD's schema so that it is not allowed",
	Hooks:      check.Hooks{Object: check.AndWrapped(checkRefusals)},
}

var refusalRemedies = map[apply.Class]string{
	apply.UnknownField: "correct the field's name, or move it to where the kind has it",
	apply.WrongType:    "give the field a value of its type",
	apply.Missing:      "set the field",
	apply.Crash:        "these fields depend on or exclude each other: set the missing one, or remove one",
	apply.DuplicateKey: "give each item its own key, or drop one",
}

func refusalRemedy(p *check.Pass, problem apply.Problem) string {
	switch {
	case problem.Class != apply.WrongType:
	case problem.Got == apply.Null:
		return p.Say("set the field only where it has a value", finding.NullRemedy)
	case problem.Want == apply.String && slices.Contains([]apply.Type{apply.Integer, apply.Number, apply.Boolean}, problem.Got):
		return p.Renderer.Word(renderer.Remedy{Kind: renderer.AsText})
	case problem.Want == apply.Integer && problem.Got == apply.Number:
		return p.Renderer.Word(renderer.Remedy{Kind: renderer.AsWholeNumber})
	case problem.Want == apply.Array:
		return p.Renderer.Word(renderer.Remedy{Kind: renderer.AsList})
	}
	return refusalRemedies[problem.Class]
}

func checkRefusals(p *check.Pass, o *simulate.Object) {
	for _, problem := range finding.FirstFew(o.Verdict.Refusals) {
		name := problem.Path.HasPrefix(compose.NamePath) || problem.Path.HasPrefix(fieldpath.New("metadata", "generateName"))
		generated := fieldpath.Text(o.Body, "metadata", "name") == ""
		if name && o.Wrapper == nil && !compose.ValidName(o.GroupKind, o.Name()) {
			continue // compose/name says so
		}
		f := finding.OfRefusal(o, problem)
		f.Remedy = refusalRemedy(p, problem)
		// Handing on a larger object than the kind takes is then a way to copy a part of it.
		if problem.Class == apply.UnknownField && problem.Meant == "" && o.Wrapper == nil && o.Render.Result.Pruned {
			f.Severity = lint.Warning
			f.Message += ", which the API server drops"
		}
		if name && generated {
			f.Cause, f.Remedy = "name", "Crossplane derives this name from the XR's; give the object a name that suits its kind"
		}
		p.Report(f)
	}
}
