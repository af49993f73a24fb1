package workload

import (
	"errors"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/kube/chart"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var workloadHelmValues = &check.Rule{
	ID: "workload/helm-values", Severity: lint.Error,
	Summary: "A Helm release's values break its chart's values.schema.json",
	Doc: "The API server accepts any values, and Helm then refuses to install or upgrade. The chart is read from the repository or from its OCI registry. " +
		"Where it is in neither, or has no schema, a notice says that the values were not checked.",
	Remedy: "change the value to one that the chart's values.schema.json accepts",
	Hooks:  check.Hooks{Object: check.AndWrapped(checkHelmValues)},
}

func checkHelmValues(p *check.Pass, o *simulate.Object) {
	if !o.IsHelmRelease() || len(o.Verdict.Refusals) > 0 {
		return
	}
	release := fieldpath.Root(o.Body).Get("spec", "forProvider")
	values := release.Get("values")
	written, _ := values.Value.(renderer.Object)
	found, err := o.Chart()
	if err != nil {
		if len(written) > 0 {
			p.Report(uncheckedValues(o, release, err))
		}
		return
	}
	problems := slices.DeleteFunc(found.Validate(written), func(problem apply.Problem) bool { return setElsewhere(release, problem) })
	for _, problem := range finding.FirstFew(problems) {
		problem.Path = values.Path.Join(problem.Path)
		f := finding.About(o, problem.Path, "the chart rejects %s", problem)
		f.Cause = problem.Path.String()
		if problem.Class == apply.UnknownField {
			f.Place = o.LabelPlace(problem.Path)
		}
		p.Report(f)
	}
}

func uncheckedValues(o *simulate.Object, release fieldpath.Field, why error) lint.Finding {
	f := finding.About(o, release.Path.Key("chart"), "its values were not checked: %v", why)
	f.Severity = lint.Notice
	f.Remedy = "save the chart in a charts folder with `helm pull`, or install it from an OCI registry"
	if errors.Is(why, chart.ErrNoSchema) {
		f.Remedy = "add a values.schema.json to the chart"
	}
	return f
}

// setElsewhere reports whether set, which wins over values, or valuesFrom, which does not, may correct a problem.
func setElsewhere(release fieldpath.Field, problem apply.Problem) bool {
	_, written := problem.Path.Get(release.Get("values").Value)
	if !written && len(release.Items("valuesFrom")) > 0 {
		return true
	}
	if problem.Class == apply.UnknownField {
		return false
	}
	for _, entry := range release.Items("set") {
		name, _, _ := strings.Cut(entry.Text("name"), "[")
		set := fieldpath.New(strings.Split(name, ".")...)
		if set.HasPrefix(problem.Path) || problem.Path.HasPrefix(set) {
			return true
		}
	}
	return false
}
