package object

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var objectUnchecked = &check.Rule{
	ID: "object/unchecked", Severity: lint.Notice,
	Summary: "There is no CRD for an object's kind, so only its metadata was checked",
	Doc: "CRDs come from crds folders, the repository's other APIs, the render itself, and the provider packages that are configured, declared or installed. " +
		"A kind that is one letter from a known one is a warning.",
	Remedy: "save the CRD with `cuegate crds pull`, or name its source under crds in .cuegate.yaml",
	Hooks:  check.Hooks{Module: checkUnchecked},
}

func checkUnchecked(p *check.Pass) error {
	told := map[schema.GroupKind]bool{}
	for _, o := range simulate.WithWrapped(p.Seen()...) {
		isMalformed := o.GroupKind.Kind == "" || o.GroupKind.Group == "" && o.Kind.Status == apiserver.Unknown
		if told[o.GroupKind] || o.Kind.Err != nil || isMalformed {
			continue
		}
		kind := fieldpath.New("kind")
		if o.Kind.Status == apiserver.Unknown {
			told[o.GroupKind] = true
			f := finding.About(o, kind, "there is no CRD for %s, so only its metadata was checked", o.GroupKind)
			for _, path := range p.CRDPaths() {
				if meant := suggest.Slip(o.GroupKind.Kind, p.KindsIn(path, o.GroupKind.Group)); meant != "" {
					f.Severity, f.Message = lint.Warning, fmt.Sprintf("%s; did you mean %q?", f.Message, meant)
					break
				}
			}
			f.Cause = o.GroupKind.String()
			if o.Render.Generated {
				f.Remedy = "save the CRD with `cuegate crds pull --kind " + f.Cause + "`, or name its source under crds in .cuegate.yaml"
			}
			addUnfetched(&f, o.Render.Module.UnfetchedPackages(o.GroupKind))
			p.Report(f)
			continue
		}
		for _, problem := range o.Verdict.Warnings {
			if problem.Class == apply.Unchecked && brokenCRD(p, o, problem) == nil {
				told[o.GroupKind] = true
				p.Report(finding.About(o, kind, "it was not checked: %s", problem.Message))
			}
		}
	}
	return nil
}

// addUnfetched points at the packages that may have the missing CRD, the likeliest first.
func addUnfetched(f *lint.Finding, packages []*source.Error) {
	const maxNamed = 3
	for _, unfetched := range packages[:min(len(packages), maxNamed)] {
		f.Related = append(f.Related, lint.Related{Place: unfetched.Place, Message: "this package could not be read: " + unfetched.Message})
	}
}
