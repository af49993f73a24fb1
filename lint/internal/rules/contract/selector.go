package contract

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var contractSelector = &check.Rule{
	ID: "contract/selector", Severity: lint.Error,
	Summary: "A requirement's selector is invalid, or can never match",
	Doc: "An unknown kind or an invalid label fails the reconcile. The namespace is never taken from the XR, so a name " +
		"without one finds nothing: a warning, but for a Secret an error.",
	Hooks: check.Hooks{Render: checkSelectors},
}

func checkSelectors(p *check.Pass, r *simulate.Render) {
	checkSelectable(p, r)
	for _, name := range slices.Sorted(maps.Keys(r.Result.Requirements)) {
		q := r.Result.Requirements[name]
		at := fieldpath.New("requirements", name)
		finding := func(path fieldpath.Path, cause, message string) lint.Finding {
			return lint.Finding{Place: r.Result.Place(at.Join(path)), Path: at.Join(path).String(), Cause: cause, Message: fmt.Sprintf("requirement %q %s", name, message)}
		}
		if q.APIVersion == "" || q.Kind == "" {
			p.Report(finding(nil, "type", "needs both apiVersion and kind"))
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(q.MatchLabels)) {
			if _, err := labels.NewRequirement(key, selection.Equals, []string{q.MatchLabels[key]}); err != nil {
				p.Report(finding(fieldpath.New("matchLabels", key), "label", fmt.Sprintf("selects by %s=%q, which is not a valid label", key, q.MatchLabels[key])))
			}
		}
		// A fixture may leave out the namespace that a real composite always has.
		namespaceKnown := r.Input.Namespace != "" || r.Composite().Namespace == ""
		switch kind := p.Server().Lookup(q.APIVersion, q.Kind); {
		case kind.Status == apiserver.NotServed && !kind.Optional && !readOnlyKind(q):
			f := finding(kind.Path, "kind", "fails the reconcile: "+kind.Reason)
			f.Remedy = kind.Remedy
			p.Report(f)
		case kind.Namespaced && q.MatchName != "" && q.Namespace == "" && namespaceKnown:
			f := finding(fieldpath.New("namespace"), "namespace", fmt.Sprintf("names a %s but no namespace, so Crossplane never finds it", q.Kind))
			f.Remedy = "add namespace: input.metadata.namespace"
			if q.Kind != "Secret" {
				f.Severity = lint.Warning
			}
			p.Report(f)
		}
	}
}

// readOnlyKind reports whether a kind can be read although it cannot be applied.
func readOnlyKind(q renderer.Requirement) bool {
	return q.APIVersion == "v1" && q.Kind == "ComponentStatus"
}

// checkSelectable reports a fixture's required object that no cluster could hold, and so no selector finds.
func checkSelectable(p *check.Pass, r *simulate.Render) {
	if r.Generated {
		return
	}
	for _, object := range r.Cluster {
		written := renderer.Requirement{APIVersion: fieldpath.Text(object, "apiVersion"), Kind: fieldpath.Text(object, "kind")}
		kind := p.Server().Lookup(written.APIVersion, written.Kind)
		if kind.Status == apiserver.NotServed && !kind.Optional && !readOnlyKind(written) {
			p.Report(lint.Finding{
				Place: source.Line(r.File, 1), Remedy: kind.Remedy,
				Message: fmt.Sprintf("no selector can match the required object %q: %s", fieldpath.Text(object, "metadata", "name"), kind.Reason),
			})
		}
	}
}
