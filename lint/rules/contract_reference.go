package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/check"
	"github.com/cuegate/cuegate/internal/locate"
	"github.com/cuegate/cuegate/internal/refs"
	"github.com/cuegate/cuegate/internal/source"
	"github.com/cuegate/cuegate/internal/stage"
	"github.com/cuegate/cuegate/internal/suggest"
	"github.com/cuegate/cuegate/lint"
)

var contractReference = &check.Rule{
	ID: "contract/unknown-reference", Severity: lint.Warning,
	Summary: "A reference names a part of the input that can never be there",
	Doc:     "Under a guard such as `!= _|_`, a misspelt spec field, resource key or requirement name is no error to CUE. It is just never present, so the branch is never taken.",
	Remedy:  "correct the name",
	Hooks:   check.Hooks{Module: checkReferences},
}

func checkReferences(p *check.Pass) error {
	graph := p.Refs()
	report := func(use refs.Use, name, what string, known []string) {
		// A misspelling in a let is reported there, not wherever the let is used.
		if slices.Index(use.Target, name) < use.Inherited {
			return
		}
		at := locate.Node(use.Node)
		if !slices.ContainsFunc(p.Findings(), func(f lint.Finding) bool {
			return f.Severity == lint.Error && f.Rule != moduleFormat.ID && source.SameLine(f.Place, at)
		}) {
			p.Report(lint.Finding{
				Place: at, Message: fmt.Sprintf("%s %q, so this is never present%s", what, name, suggest.DidYouMean(name, known)),
				Fix: replaceOnLine(at, name, suggest.Closest(name, known)),
			})
		}
	}
	for _, part := range []struct {
		path  refs.Path
		known []string
	}{{refs.Path{"out", "input"}, inputKeys}, {refs.Path{"out", "input", "metadata"}, metadataKeys}} {
		declared := p.CUE.Value().LookupPath(cue.ParsePath(strings.Join(part.path, ".")))
		for _, use := range graph.Under(part.path) {
			if len(use.Target) == 0 || !isFieldName(use.Target[0]) || slices.Contains(part.known, use.Target[0]) {
				continue
			}
			// What the module gives a value itself is there. A misspelt declaration has its own finding.
			name := use.Target[0]
			optional := declared.LookupPath(cue.MakePath(cue.Str(name).Optional())).Exists() && graph.Declares(part.path, name)
			if !declared.LookupPath(cue.MakePath(cue.Str(name))).Exists() && (!optional || suggest.Closest(name, part.known) == "") {
				report(use, name, "the engine fills "+strings.Join(part.path, ".")+" with no", part.known)
			}
		}
	}
	if p.XRD != nil {
		for _, use := range graph.Under(refs.Path{"out", "input", "spec"}) {
			name, known := missingProperty(p.XRD.Spec, use.Target)
			if name != "" && !graph.Declares(refs.Path{"#Spec"}, name) && !graph.Declares(refs.Path{"out", "input"}, name) {
				report(use, name, "#Spec has no field", known)
			}
		}
	}
	for _, bucket := range []struct {
		input         refs.Path
		output, lacks string
	}{{requiredInput, "requirements", "there is no requirement"}, {observedInput, "resources", "there is no resource"}} {
		known := graph.Labels(refs.Path{"out", bucket.output})
		for _, use := range graph.Under(bucket.input) {
			if len(use.Target) == 0 || use.Target[0] == refs.Any || slices.Contains(known, refs.Any) || slices.Contains(known, use.Target[0]) {
				continue
			}
			if suggest.Closest(use.Target[0], known) != "" || isFieldName(use.Target[0]) && !fromOtherStep(p, use.Target[0]) {
				report(use, use.Target[0], bucket.lacks, known)
			}
		}
	}
	return nil
}

// fromOtherStep reports whether another step of the Composition may supply a key: the module
// declares such steps, or a fixture observes the key.
func fromOtherStep(p *check.Pass, key string) bool {
	return p.CUE.Value().LookupPath(cue.ParsePath("#Pipeline")).Exists() ||
		slices.ContainsFunc(p.Renders(), func(r *stage.Render) bool { return r.Input.Observed[key] != nil })
}

// missingProperty returns the first label of path that a scalar or a closed object of the schema lacks.
func missingProperty(schema *extv1.JSONSchemaProps, path refs.Path) (name string, known []string) {
	for _, label := range path {
		switch property, declared := schema.Properties[label]; {
		case declared:
			schema = &property
		case label == refs.Any && schema.Items != nil && schema.Items.Schema != nil:
			schema = schema.Items.Schema
		case isFieldName(label) && slices.Contains([]string{"string", "integer", "number", "boolean"}, schema.Type):
			return label, nil
		case len(schema.Properties) == 0 || schema.XPreserveUnknownFields != nil || schema.AdditionalProperties != nil || !isFieldName(label):
			return "", nil
		default:
			return label, slices.Collect(maps.Keys(schema.Properties))
		}
	}
	return "", nil
}

// isFieldName leaves out computed labels, lets, hidden fields and definitions.
func isFieldName(label string) bool { return label != "" && !strings.ContainsAny(label[:1], "\x00_#") }
