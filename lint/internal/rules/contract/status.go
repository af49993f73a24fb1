package contract

import (
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	cueerrors "cuelang.org/go/cue/errors"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/renderer/composition"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var contractStatus = &check.Rule{
	ID: "contract/status", Severity: lint.Error,
	Summary: "The XR's status does not match its schema",
	Doc: "An undeclared field, a wrong type or a null is not pruned. The whole status write fails, and so does the write that would report it: " +
		"the XR keeps stale conditions, or has none.",
	Remedy:     "declare the field in #Status, or change the value",
	YAMLRemedy: "declare the field under status in the XRD's schema, or change the value",
	Hooks:      check.Hooks{Render: checkStatus},
}

func checkStatus(p *check.Pass, r *simulate.Render) {
	if r.Result.Status == nil {
		return
	}
	status := fieldpath.New("status")
	module, isCUE := cuerule.Of(p)
	if isCUE && !module.CUE.Value().LookupPath(cue.ParsePath("#Status")).Exists() {
		if len(r.Result.Status) > 0 {
			p.Report(lint.Finding{
				Place: r.Result.LabelPlace(status), Path: "status", Remedy: "declare #Status, or remove out.status",
				Message: "the transform returns a status, but there is no #Status, so the API server rejects it",
			})
		}
		return
	}
	about := func(path fieldpath.Path, message string) lint.Finding {
		f := lint.Finding{Place: r.Result.Place(path), Path: path.String(), Message: message, Cause: "status"}
		if p.XRD != nil {
			f.Related = []lint.Related{{Place: p.XRD.Place(path), Message: p.Say("#Status is declared here", "the XRD declares the status here")}}
		}
		return f
	}
	report := func(path fieldpath.Path, message string) { p.Report(about(path, message)) }
	if gate := p.Gate(); gate != nil {
		problems := gate.Kind.ValidateStatus(inputs.Manifest(gate.API(), r.Input.Name, r.Input.Namespace, r.Input.Spec), r.Result.Status)
		problems = slices.DeleteFunc(problems, func(problem apply.Problem) bool { return problem.Class == apply.Unchecked })
		for _, problem := range problems {
			f := about(problem.Path, "the API server rejects the status: "+problem.String())
			if problem.Class == apply.UnknownField || problem.Class == apply.WrongType {
				f.Cause = string(problem.Class)
			}
			f.Absent = composition.OutcomeOf(r.Result).Absent(problem.Path)
			if !isCUE && problem.Got == apply.Null {
				f.Remedy = finding.NullRemedy
			}
			p.Report(f)
		}
		if len(problems) > 0 {
			return
		}
	}
	if !isCUE {
		return
	}
	// #Status can say more than its schema, such as which top-level fields are required.
	root := cuerule.Evaluated(r).Value()
	returned := root.LookupPath(cue.ParsePath("out.status"))
	for _, e := range cueerrors.Errors(root.LookupPath(cue.ParsePath("#Status")).Unify(returned).Validate(cue.Concrete(true))) {
		path := locate.ErrorPath(e)
		path = status.Join(path[min(1, len(path)):])
		if wording, _ := e.Msg(); strings.Contains(wording, "not allowed") {
			report(path, fmt.Sprintf("%s is not declared in #Status", path))
		} else if _, set := path[1:].Get(r.Result.Status); set {
			report(path, fmt.Sprintf("%s is not a value that #Status allows", path))
		} else {
			report(path, fmt.Sprintf("%s is required by #Status, but is not returned", path))
		}
	}
}
