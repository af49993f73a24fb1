package contract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
	"github.com/cuegate/cuegate/internal/renderer/cuemodule"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/schemapath"
)

var contractObservedPath = &check.Rule{
	ID: "contract/observed-path", Severity: lint.Warning,
	Summary: "A module waits for a field or a value that an observed object can never have",
	Doc: "The API server drops what a schema does not declare, so a guard on such a field is never true. Each read is checked against the kind's own schema, " +
		"its CRD or a nested XR's XRD: through lets, defaults, helpers and the ready library. A read that may be of several kinds is reported only if all lack the field.",
	FollowsFrom: []string{"module/vet", "render/*", "object/kind", "contract/guard", "contract/observed-opt-in", "search/never-ready"},
	Hooks:       check.Hooks{Module: cuerule.Module(checkObservedPaths)},
}

func observedKinds(p *cuerule.Pass) *schemapath.Observed {
	return schemapath.NewObserved(p.Seen(), p.Renderer.Reading().ResourceKeys())
}

func checkObservedPaths(p *cuerule.Pass) error {
	kinds := observedKinds(p)
	for _, f := range unknownPaths(p, kinds) {
		p.Report(f)
	}
	for _, comparison := range p.Observed().Comparisons {
		checkComparison(p, kinds, comparison)
	}
	checkDeclaredPaths(p, kinds)
	return nil
}

// unknownPaths returns one finding for each field, at its first read.
func unknownPaths(p *cuerule.Pass, kinds *schemapath.Observed) []lint.Finding {
	var found []lint.Finding
	for _, read := range p.Observed().Reads {
		lack := lackOf(kinds, read)
		at := locate.Node(read.Node)
		if lack == nil || p.ToldOn(at) {
			continue
		}
		first := slices.IndexFunc(found, func(f lint.Finding) bool { return f.Cause == lack.String() })
		if first < 0 {
			found = append(found, aboutLack(at, lack))
			continue
		}
		earlier := &found[first]
		isListed := slices.ContainsFunc(earlier.Related, func(related lint.Related) bool { return source.SameLine(related.Place, at) })
		if !isListed && !source.SameLine(earlier.Place, at) {
			earlier.Related = append(earlier.Related, lint.Related{Place: at, Message: "it is read here too"})
		}
	}
	return found
}

// lackOf returns nil unless all that a reference may read is missing, by a label of its own.
func lackOf(kinds *schemapath.Observed, read refs.Reach) *schemapath.Lack {
	var lack *schemapath.Lack
	for _, part := range read.Parts {
		if !read.Certain || len(part.Path) < 2 {
			return nil
		}
		lack = kinds.Lack(part.Path[0], part.Path[1:])
		if lack == nil || len(lack.Path) < part.Inherited {
			return nil
		}
	}
	return lack
}

func aboutLack(at lint.Place, lack *schemapath.Lack) lint.Finding {
	return lint.Finding{
		Place: at, Path: step.Spell(lack.Path), Cause: lack.String(), Message: "this is never present: " + lack.String(),
		Fix: finding.ReplaceOnLine(at, lack.Name(), suggest.Closest(lack.Name(), lack.Known)),
	}
}

// checkComparison reports a literal that the observed field can never equal.
func checkComparison(p *cuerule.Pass, kinds *schemapath.Observed, comparison refs.Comparison) {
	value := cuemodule.LiteralValue(comparison.Literal)
	at := locate.Node(comparison.Literal)
	// An empty value is what a default puts in for an absent field.
	isEmpty := value == nil || value == ""
	if isEmpty || !comparison.Certain || len(comparison.Parts) != 1 || p.CausedOn(at) {
		return
	}
	path := comparison.Parts[0].Path
	if len(path) < 2 {
		return
	}
	if why := schemapath.NeverEquals(kinds.Field(path[0], path[1:]), value); why != "" && !comparison.IsDefault {
		p.Report(lint.Finding{
			Place: at, Path: step.Spell(path[1:]), Remedy: "compare it with a value that it can have",
			Message: fmt.Sprintf("%s of %s is never %s: %s", step.Spell(path[1:]), kinds.Objects(path[0])[0], comparison.Literal.Value, why),
		})
	}
}

// checkDeclaredPaths checks the readiness paths of #Kinds.
func checkDeclaredPaths(p *cuerule.Pass, kinds *schemapath.Observed) {
	for _, o := range kinds.Objects(renderer.Any) {
		name, declared, _ := p.Declared(o.GroupKind)
		if declared.Readiness == nil || declared.Readiness.Path == "" {
			continue
		}
		if lack := schemapath.In(o, strings.Split(strings.TrimPrefix(declared.Readiness.Path, "."), ".")); lack != nil {
			p.Report(aboutLack(p.Renderer.Place(renderer.PartKinds, fieldpath.New(name, "readiness", "path")), lack))
		}
	}
}

var contractObservedType = &check.Rule{
	ID: "contract/observed-type", Severity: lint.Error,
	Summary: "An observed field is copied to a field of #Status that has another type",
	Doc: "Fixtures may not show it: the render works until the provider reports the field. From then on every render fails, " +
		"or a default hides the conflict and the status never gets the value.",
	Remedy:      "give the field of #Status the observed field's type, or convert the value",
	FollowsFrom: []string{"module/vet", "render/*", "contract/status"},
	Hooks:       check.Hooks{Module: cuerule.Module(checkObservedTypes)},
}

func checkObservedTypes(p *cuerule.Pass) error {
	copies := p.Observed().Status
	if p.XRD == nil || p.XRD.CRD == nil || len(copies) == 0 {
		return nil
	}
	kinds := observedKinds(p)
	status := schemapath.Field(p.XRD.CRD.Spec.Versions[0].Schema.OpenAPIV3Schema, []string{"status"})
	for _, copied := range copies {
		if len(copied.Part) < 2 {
			continue
		}
		key, path := copied.Part[0], copied.Part[1:]
		given := schemapath.TypeOf(kinds.Field(key, path))
		wanted := schemapath.TypeOf(schemapath.Field(status, copied.At))
		at := locate.Node(copied.Node)
		if given == "" || wanted == "" || given == wanted || p.CausedOn(at) {
			continue
		}
		field := "status." + step.Spell(copied.At)
		p.Report(lint.Finding{
			Place: at, Path: field,
			Message: fmt.Sprintf("%s of %s is %s, and #Status takes %s for %s", step.Spell(path), kinds.Objects(key)[0], given, wanted, field),
			Related: []lint.Related{{Place: p.XRD.Place(fieldpath.New("status").Key(copied.At...)), Message: "the type is declared here"}},
		})
	}
	return nil
}
