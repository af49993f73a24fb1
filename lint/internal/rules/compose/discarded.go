package compose

import (
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var composeDiscarded = &check.Rule{
	ID: "compose/discarded", Severity: lint.Warning,
	Summary: "A value does not reach the cluster as it was rendered",
	Doc: "Numbers travel to Crossplane as doubles, so an integer beyond 2^53 is rounded. The status of a kind with a status subresource is ignored. " +
		"Crossplane overwrites its own label and annotation.",
	Remedy: "pass a large number as a string",
	Hooks:  check.Hooks{Object: checkDiscarded, Render: checkRoundedStatus},
}

func checkDiscarded(p *check.Pass, o *simulate.Object) {
	for _, at := range roundedIn(o.Body) {
		p.Report(finding.About(o, at, "%s is beyond 2^53, so it is rounded on its way to Crossplane", at))
	}
	for _, at := range compose.OwnEntries {
		written, _ := at.Get(o.Body)
		sent, _ := at.Get(o.Sent)
		// A template that copies all of the XR's labels or annotations does not mean to set this one.
		copied, _ := at.Get(o.Render.Result.Composite)
		if text, ok := written.(string); ok && text != sent && text != copied {
			f := finding.About(o, at, "Crossplane overwrites %s with its own value", at)
			f.Remedy = "use a key of your own"
			p.Report(f)
		}
	}
	if o.Body["status"] == nil || o.Verdict.Stored == nil || o.Kind.Status == apiserver.Unknown {
		return
	}
	// What the server keeps of a status tells whether the kind has the subresource.
	stored := o.Verdict.Stored.Object()
	for _, d := range fieldpath.Diff(renderer.Object{"status": o.Body["status"]}, renderer.Object{"status": stored["status"]}) {
		if !d.Added && hasContent(d.Old) {
			f := finding.About(o, fieldpath.New("status"), "the API server ignores the status of an applied %s", o.GroupKind.Kind)
			f.Remedy = p.Say("remove it; the XR's own status goes in out.status", "remove it")
			p.Report(f)
			return
		}
	}
}

func checkRoundedStatus(p *check.Pass, r *simulate.Render) {
	for _, at := range roundedIn(renderer.Object{"status": r.Result.Status}) {
		p.Reportf(r.Result.Place(at), "%s is beyond 2^53, so it is rounded on its way to Crossplane", at)
	}
}

func roundedIn(body renderer.Object) (paths []fieldpath.Path) {
	if !holdsRounded(body) {
		return nil
	}
	fieldpath.Walk(body, func(at fieldpath.Path, value any) bool {
		if n, ok := value.(int64); ok && inputs.Rounded(n) {
			paths = append(paths, at)
		}
		return true
	})
	return finding.FirstFew(paths)
}

// holdsRounded spares nearly every object the cost of building paths.
func holdsRounded(value any) bool {
	switch value := value.(type) {
	case int64:
		return inputs.Rounded(value)
	case []any:
		return slices.ContainsFunc(value, holdsRounded)
	case renderer.Object:
		for _, item := range value {
			if holdsRounded(item) {
				return true
			}
		}
	}
	return false
}

// hasContent is false for the empty values that exported YAML is full of.
func hasContent(value any) (found bool) {
	fieldpath.Walk(value, func(_ fieldpath.Path, item any) bool {
		switch item.(type) {
		case string, int64, float64, bool:
			found = found || !reflect.ValueOf(item).IsZero()
		}
		return !found
	})
	return found
}
