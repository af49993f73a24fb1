package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/locate"
	"github.com/cuegate/cuegate/internal/refs"
	"github.com/cuegate/cuegate/internal/suggest"
	"github.com/cuegate/cuegate/lint"
)

var contractReference = &lint.Rule{
	ID: "contract/unknown-reference", Severity: lint.Warning,
	Summary: "A reference names a part of the input that can never be there",
	Doc:     "Under a guard such as `!= _|_`, a misspelt spec field, resource key or requirement name is no error to CUE. It is just never present, so the branch is never taken.",
	Remedy:  "correct the name",
	Hooks:   lint.Hooks{Module: checkReferences},
}

func checkReferences(p *lint.Pass) error {
	graph := p.Refs()
	report := func(use refs.Use, name, what string, known []string) {
		at := locate.Node(use.Node)
		if !slices.ContainsFunc(p.Findings(), func(f lint.Finding) bool { return f.Severity == lint.Error && sameLine(f.Place, at) }) {
			p.Report(lint.Finding{
				Place: at, Message: fmt.Sprintf("%s %q, so this is never present%s", what, name, suggest.DidYouMean(name, known)),
				Fix: replaceOnLine(at, name, suggest.Closest(name, known)),
			})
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
			// Other steps of a Composition may compose and require too, so only a near miss counts.
			if suggest.Closest(use.Target[0], known) != "" {
				report(use, use.Target[0], bucket.lacks, known)
			}
		}
	}
	return nil
}

// missingProperty returns the first label of path that a closed object of the schema lacks.
func missingProperty(schema *extv1.JSONSchemaProps, path refs.Path) (name string, known []string) {
	for _, label := range path {
		switch property, declared := schema.Properties[label]; {
		case declared:
			schema = &property
		case label == refs.Any && schema.Items != nil && schema.Items.Schema != nil:
			schema = schema.Items.Schema
		case len(schema.Properties) == 0 || schema.XPreserveUnknownFields != nil || schema.AdditionalProperties != nil ||
			label == "" || strings.ContainsAny(label[:1], "\x00_#"):
			return "", nil
		default:
			return label, slices.Collect(maps.Keys(schema.Properties))
		}
	}
	return "", nil
}
