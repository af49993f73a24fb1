package object

import (
	"maps"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var objectKind = &check.Rule{
	ID: "object/kind", Severity: lint.Error,
	Summary: "An object's apiVersion and kind are missing, or not served",
	Doc:     "Crossplane applies nothing at all while one object has no known kind. An alpha or beta API that a cluster can switch on is a warning.",
	Remedy:  "give the object an apiVersion and a kind",
	Hooks:   check.Hooks{Object: check.AndWrapped(checkKind)},
}

func checkKind(p *check.Pass, o *simulate.Object) {
	for _, key := range []string{"apiVersion", "kind"} {
		if fieldpath.Text(o.Body, key) != "" {
			continue
		}
		at := fieldpath.New(key)
		hint := ""
		for _, written := range slices.Sorted(maps.Keys(o.Body)) {
			if suggest.Closest(written, []string{key}) != "" {
				at, hint = fieldpath.New(written), suggest.DidYouMean(written, []string{key})
			}
		}
		p.Report(finding.About(o, at, "it has no %s, so %s applies nothing%s", key, applier(o), hint))
		return
	}
	if o.Kind.Status != apiserver.NotServed {
		return
	}
	f := finding.About(o, o.Kind.Path, "%s", o.Kind.Reason)
	f.Remedy, f.Related = o.Kind.Remedy, finding.AlsoPlaces(o, o.Kind.Also)
	if o.Kind.Optional {
		f.Severity = lint.Warning
	}
	p.Report(f)
}

func applier(o *simulate.Object) string {
	if o.Wrapper != nil {
		return "provider-kubernetes"
	}
	return "Crossplane"
}
