package compose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var composeConflict = &check.Rule{
	ID: "compose/conflict", Severity: lint.Error,
	Summary: "Two XRDs use the same kind, plural or short name",
	Doc:     "Both XRDs are accepted, and the second is never established. Every module and bundle of the repository counts. XRDs in YAML count when a Composition is checked, and with --base.",
	Remedy:  "rename one of the two; if they never share a cluster, exclude one in .cuegate.yaml or add a cuegate:ignore comment to this line",
	Hooks:   check.Hooks{API: checkConflicts},
}

func checkConflicts(p *check.Pass) error {
	api := p.XRD.API
	for _, other := range p.Siblings(api.Group, append([]string{api.Kind, api.Plural}, api.ShortNames...)...) {
		if other.XRD == nil || other.XRD.API.Group != api.Group {
			continue
		}
		// An XRD in YAML with a module's own names is that module's, saved or on its way to becoming it.
		isInYAML := p.Format == discover.Composition || other.Format == discover.Composition
		if isInYAML && api.Kind == other.XRD.API.Kind && api.Plural == other.XRD.API.Plural {
			continue
		}
		theirs := append([]string{other.XRD.API.Plural, strings.ToLower(other.XRD.API.Kind)}, other.XRD.API.ShortNames...)
		key, name := "kind", api.Kind
		switch i := slices.IndexFunc(api.ShortNames, func(short string) bool { return slices.Contains(theirs, short) }); {
		case api.Kind == other.XRD.API.Kind:
		case slices.Contains(theirs, api.Plural):
			key, name = "plural", api.Plural
		case i >= 0:
			key, name = "shortNames", api.ShortNames[i]
		default:
			continue
		}
		f := lint.Finding{
			Place:   p.XRD.APIPlace(fieldpath.New(key)),
			Message: fmt.Sprintf("%s also uses the name %q in the group %s, so only one of the two XRDs is ever established", other.Name, name, api.Group),
			Related: []lint.Related{{Place: other.XRD.APIPlace(fieldpath.New(key)), Message: "the other XRD uses it here"}},
		}
		// That is how `cuegate init --from` leaves a repository: two forms of one XRD, of which one is published.
		if (p.Format == discover.Bundle) != (other.Format == discover.Bundle) && key == "kind" && api.Plural == other.XRD.API.Plural {
			f.Severity, f.Remedy = lint.Warning, "remove the bundle once the module has taken its place"
			p.Report(f)
			continue
		}
		p.Report(f)
		return nil
	}
	return nil
}
