package workload

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var workloadName = &check.Rule{
	ID: "workload/name-truncated", Severity: lint.Warning,
	Summary:    "Two XRs whose long names differ only at the end get the same object name",
	Doc:        "The second XR cannot compose the object, since the first controls it. The API is rendered with two of the longest names that it allows. A name that does not follow the XR's is not reported.",
	Remedy:     "end a shortened name with a hash of the whole one, or set #API.maxNameLength",
	YAMLRemedy: "end a shortened name with a hash of the whole one, or set maxLength on metadata.name in the XRD's schema",
	Hooks: check.Hooks{Module: checkTruncatedNames, Enabled: func(p *check.Pass) bool {
		return p.XRD != nil && p.Search() != lint.SearchNone
	}},
}

func checkTruncatedNames(p *check.Pass) error {
	renders := slices.DeleteFunc(slices.Clone(p.Renders()), func(r *simulate.Render) bool { return r.Err != nil })
	if len(renders) == 0 {
		return nil
	}
	fullest := slices.MaxFunc(renders, func(a, b *simulate.Render) int { return len(a.Objects()) - len(b.Objects()) })
	length := int(cmp.Or(p.XRD.API.MaxNameLength, 63))
	stem := strings.Repeat("x", length-1)
	named := func(name string) map[string]string {
		in, names := fullest.Input, map[string]string{}
		in.Name = name
		if r := p.Render(simulate.Origin{Fixture: fullest.Fixture, File: fullest.File, Generated: true}, in); r.Err == nil {
			for key, resource := range r.Result.Resources {
				names[key] = fieldpath.Text(resource.Object, "metadata", "name")
			}
		}
		return names
	}
	first := named(stem + "a")
	second := sync.OnceValue(func() map[string]string { return named(stem + "b") })
	for _, o := range fullest.Objects() {
		if name := first[o.Key]; name != "" && name != o.Name() && !strings.Contains(name, stem+"a") && name == second()[o.Key] {
			p.Report(finding.About(o, compose.NamePath, "two XRs whose names of %d characters differ only at the end give it the same name", length))
		}
	}
	return nil
}
