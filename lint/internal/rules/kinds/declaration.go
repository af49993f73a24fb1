package kinds

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/kube/crds"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var kindsDeclaration = &check.Rule{
	ID: "kinds/declaration", Severity: lint.Error,
	Summary: "#Kinds, #Requires or #Pipeline is malformed, or contradicts a known CRD",
	Doc:     "The function delays objects until their CRD exists, and decides when they are ready, by what #Kinds says. A wrong declaration makes them wait forever, or not at all.",
	Hooks:   check.Hooks{Module: checkDeclarations},
}

func checkDeclarations(p *check.Pass) error {
	for _, problem := range p.Renderer.Declarations().Unknown {
		p.Reportf(problem.Place, "%s", problem.Message)
	}
	kinds := p.Renderer.Declarations().Kinds
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		d := kindDeclaration{pass: p, name: name, Kind: kinds[name]}
		if d.wellFormed() {
			d.checkInstallers()
			d.checkAgainstCRD()
			d.checkCeded()
		}
	}
	return nil
}

type kindDeclaration struct {
	pass *check.Pass
	name string
	contract.Kind
}

func (d kindDeclaration) groupKind() schema.GroupKind {
	return schema.GroupKind{Group: d.Group, Kind: d.Kind.Kind}
}

func (d kindDeclaration) report(key, format string, args ...any) {
	at := fieldpath.New("#Kinds", d.name)
	d.pass.Reportf(d.pass.Renderer.Place(renderer.PartKinds, at.Key(key)[1:]), "%s: %s", at, fmt.Sprintf(format, args...))
}

func (d kindDeclaration) wellFormed() bool {
	first, _, _ := d.pass.Declared(d.groupKind())
	switch rule := d.Readiness; {
	case d.Group == "" || d.Kind.Kind == "" || d.Plural == "" || d.Version == "":
		d.report("", "group, kind, plural and version are all required")
	case first != d.name:
		d.report("kind", "%s is declared under %q already", d.groupKind(), first)
	case d.Scope != contract.ScopeNamespaced && d.Scope != contract.ScopeCluster:
		d.report("scope", `scope is %q, but must be "Namespaced" or "Cluster"`, d.Scope)
	case !slices.Contains(d.ServedVersions, d.Version):
		d.report("version", "version %q is not among servedVersions", d.Version)
	case rule != nil && ((rule.Condition == nil) == (rule.Path == "") || (rule.Path == "") != (rule.Equals == nil)):
		d.report("readiness", "readiness is either a condition, or a path and the value that it equals")
	case rule != nil && rule.Condition != nil && rule.Condition.Type == "":
		d.report("readiness", "the condition needs a type")
	default:
		return true
	}
	return false
}

func (d kindDeclaration) checkInstallers() {
	written := d.pass.Renderer.Reading().ResourceKeys()
	seen := d.pass.Seen()
	for _, key := range d.InstalledBy {
		i := slices.IndexFunc(seen, func(o *simulate.Object) bool { return o.Key == key })
		switch {
		case i >= 0 && seen[i].GroupKind == d.groupKind():
			d.report("installedBy", "%q is itself of this kind, so it would wait for itself", key)
		case i < 0 && !slices.Contains(written, key) && !slices.Contains(written, renderer.Any):
			d.report("installedBy", "out.resources has no key %q, so nothing waits for it%s", key, suggest.DidYouMean(key, written))
		}
	}
}

func (d kindDeclaration) checkAgainstCRD() {
	// A source that cannot be read is for crds/source.
	found, _ := d.pass.Definition(d.groupKind())
	for _, o := range d.pass.Seen() {
		if o.Defines(d.groupKind()) {
			data, _ := json.Marshal(o.Body)
			if rendered, _ := crds.FromJSON(data); len(rendered) == 1 {
				found = rendered[0]
			}
		}
	}
	if found == nil {
		return
	}
	for _, c := range crds.Contradictions(d.Kind, crds.ServedBy(found.CRD)) {
		d.report(c.Key, "%s", c.Message)
	}
}

func (d kindDeclaration) checkCeded() {
	seen := d.pass.Seen()
	i := slices.IndexFunc(seen, func(o *simulate.Object) bool { return o.Defines(d.groupKind()) })
	for _, text := range d.Cede {
		path := fieldpath.Parse(text)
		switch {
		case len(path) == 0 || path[0].Key != "spec" && path[0].Key != "metadata":
			d.report("cede", "%q is not a path below the CRD's spec or metadata", text)
		case slices.ContainsFunc(path, func(step fieldpath.Step) bool { return step.IsIndex }):
			d.report("cede", "%q enters a list, but a field manager owns such a list as a whole", text)
		case i >= 0:
			d.checkCededPath(path, seen[i].Body)
		}
	}
}

// checkCededPath reports only a near miss, since the CRD need not set a field that it cedes.
func (d kindDeclaration) checkCededPath(path fieldpath.Path, crd renderer.Object) {
	field := fieldpath.Root(crd)
	for _, step := range path {
		known := field.Keys()
		field = field.Get(step.Key)
		if hint := suggest.DidYouMean(step.Key, known); !field.Written && hint != "" {
			d.report("cede", "the CRD has no field %s%s", field.Path, hint)
		}
	}
}
