package object

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/kube/crds"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var crdsSource = &check.Rule{
	ID: "crds/source", Severity: lint.Error,
	Summary: "A source of CRDs cannot be read, or a CRD is broken",
	Doc:     "Objects would go unchecked although a CRD was given. A schema that is not structural is reported once an object needs it, and a type, a default or a CEL rule that no API server accepts once it gets an object rejected. Where a package cannot be fetched the exit code is 2.",
	Hooks:   check.Hooks{Module: checkCRDSources, Object: check.AndWrapped(checkCRDFaults)},
}

func checkCRDFaults(p *check.Pass, o *simulate.Object) {
	for _, problem := range finding.FirstFew(o.Verdict.Warnings) {
		if d := brokenCRD(p, o, problem); d != nil {
			p.Report(lint.Finding{
				Place: d.PlaceOf(problem.InCRD), Cause: problem.InCRD.String(), Remedy: "replace the CRD, which the API server would reject, with one from its project or from `cuegate crds pull`",
				Message: fmt.Sprintf("the CRD of %s cannot be used: %s", o.GroupKind, problem.Message),
			})
		}
	}
}

// brokenCRD returns the definition that a problem blames, or nil. One in the same render is
// judged as an object.
func brokenCRD(p *check.Pass, o *simulate.Object, problem apply.Problem) *crds.Definition {
	if problem.InCRD == nil || slices.ContainsFunc(simulate.WithWrapped(o.Render.Objects()...), func(other *simulate.Object) bool { return other.Defines(o.GroupKind) }) {
		return nil
	}
	d, _ := p.Definition(o.GroupKind) // it was found to judge the object
	return d
}

func checkCRDSources(p *check.Pass) error {
	for i, path := range p.Config.CRDs.Paths {
		if !source.Exists(p.Config.Resolve(path)) {
			p.Reportf(p.Config.Place(fieldpath.New("crds", "paths").Index(i)), "there is no file or folder %s", path)
		}
	}
	type failure struct {
		kind schema.GroupKind
		err  error
		at   lint.Place
	}
	var failures []failure
	for _, o := range simulate.WithWrapped(p.Seen()...) {
		if o.Kind.Err != nil {
			failures = append(failures, failure{o.GroupKind, o.Kind.Err, o.Place(fieldpath.New("kind"))})
		}
	}
	kinds := p.Renderer.Declarations().Kinds
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		kind := schema.GroupKind{Group: kinds[name].Group, Kind: kinds[name].Kind}
		if _, err := p.Definition(kind); err != nil {
			failures = append(failures, failure{kind, err, p.Renderer.Place(renderer.PartKinds, fieldpath.New(name))})
		}
	}
	told := map[schema.GroupKind]bool{}
	for _, f := range failures {
		if _, unreachable := errors.AsType[simulate.UnreachableError](f.err); unreachable {
			return f.err
		}
		if !told[f.kind] {
			told[f.kind] = true
			placed := source.AsError(f.err, f.at)
			p.Reportf(placed.Place, "the CRD of %s cannot be used: %s", f.kind, placed.Message)
		}
	}
	return nil
}
