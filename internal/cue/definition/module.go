// Package definition reads a CUE module's #API, #Spec and #Status into an XRD.
package definition

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/cue/openapi"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/renderer"
)

var issueKinds = map[openapi.Kind]xrd.Kind{
	openapi.Inexpressible: xrd.BadSchema,
	openapi.Drift:         xrd.Drift,
	openapi.BadAttribute:  xrd.Attribute,
	openapi.Undefined:     xrd.Undefined,
}

// FromModule builds the definition that a module's package declares. own reports whether a file
// is the author's; places point into no other. The definition is nil, and an error among the
// problems says why, where no XRD can be made. Whether a cluster accepts it is up to Validate.
func FromModule(root cue.Value, own func(file string) bool) (*xrd.Definition, []xrd.Problem) {
	api, apiPlaces, problems := readAPI(root, own)
	fields := &openapi.Places{Fields: map[string]*openapi.Places{}}
	translate := func(name string, result openapi.Result) *extv1.JSONSchemaProps {
		fields.Fields[name] = result.Places
		for _, issue := range result.Issues {
			problems = append(problems, xrd.Problem{Kind: issueKinds[issue.Kind], Place: issue.Place, Path: issue.Path, Message: issue.Message, Remedy: issue.Remedy})
		}
		problems = append(problems, reserved(name, result)...)
		return result.Schema
	}
	module := openapi.Module{Own: own, Instance: root.BuildInstance()}
	var spec, status *extv1.JSONSchemaProps
	if v := root.LookupPath(cue.MakePath(cue.Def("#Spec"))); v.Exists() {
		spec = translate("spec", openapi.Spec(v, module))
	} else {
		problems = append(problems, xrd.Problem{
			Kind: xrd.BadSchema, Place: misspelt(root, "#Spec", own).Or(apiPlaces.find(nil)), Path: "spec",
			Message: "the module declares no #Spec", Remedy: "declare #Spec, as #Spec: {} if XRs take no settings",
		})
	}
	if v := root.LookupPath(cue.MakePath(cue.Def("#Status"))); v.Exists() {
		status = translate("status", openapi.Status(v, module))
	}
	if has(problems, xrd.BadAPI, xrd.BadSchema) {
		return nil, problems
	}
	d := xrd.New(api, spec, status, xrd.Places{
		API: apiPlaces.find,
		Field: func(path fieldpath.Path) source.Place {
			nearest, _ := fields.Find(path)
			return nearest.At
		},
		Rule: func(path fieldpath.Path, rule string) source.Place {
			nearest, _ := fields.Find(path)
			return nearest.Rules[rule].At
		},
	})
	d, dropped := fitRules(d, fields)
	return d, append(problems, dropped...)
}

// reserved reports the top-level fields that never reach the module, or never leave it.
func reserved(part string, result openapi.Result) (problems []xrd.Problem) {
	for _, name := range slices.Sorted(maps.Keys(result.Schema.Properties)) {
		var why string
		switch {
		case part == "spec" && name == "crossplane", part == "status" && name == "conditions":
			why = "Crossplane replaces it with a field of its own"
		case part == "spec" && renderer.Reserved(name):
			why = "it is taken out of the spec before the module sees it"
		default:
			continue
		}
		nearest, _ := result.Places.Find(fieldpath.New(name))
		problems = append(problems, xrd.Problem{
			Kind: xrd.ReservedName, Place: nearest.At, Path: part + "." + name,
			Message: fmt.Sprintf("%s.%s is a reserved name: %s", part, name, why), Remedy: "rename the field",
			Tolerated: name == "conditions" && completeConditions(result.Schema.Properties[name]),
		})
	}
	return problems
}

// completeConditions reports whether each item has the fields that Crossplane's schema requires.
func completeConditions(s extv1.JSONSchemaProps) bool {
	if s.Items == nil || s.Items.Schema == nil {
		return false
	}
	return !slices.ContainsFunc([]string{"type", "status", "reason", "lastTransitionTime"}, func(name string) bool {
		return s.Items.Schema.Properties[name].Type != "string"
	})
}

// misspelt returns the place of a top-level name that is nearly that of a missing definition.
func misspelt(root cue.Value, definition string, own func(string) bool) source.Place {
	for fields, err := root.Fields(cue.Definitions(true)); err == nil && fields.Next(); {
		name := "#" + strings.TrimPrefix(fields.Selector().String(), "#")
		if at := locate.Node(fields.Value().Source()); own(at.File) && (strings.EqualFold(name, definition) || suggest.Closest(name, []string{definition}) != "") {
			return at
		}
	}
	return source.Place{}
}

func has(problems []xrd.Problem, kinds ...xrd.Kind) bool {
	return slices.ContainsFunc(problems, func(p xrd.Problem) bool { return slices.Contains(kinds, p.Kind) })
}
