package contract

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var contractReference = &check.Rule{
	ID: "contract/unknown-reference", Severity: lint.Warning,
	Summary:     "A reference names a part of the input that never exists",
	Doc:         "Under a guard such as `!= _|_`, a misspelt spec field, resource key, requirement name or connection detail is no error to CUE. It is just never present, so the branch is never taken.",
	FollowsFrom: []string{"module/vet", "render/*", "contract/*", "xrd/*", "object/invalid", "object/kind"},
	Hooks:       check.Hooks{Module: cuerule.Module(checkReferences)},
}

func checkReferences(p *cuerule.Pass) error {
	checkFilledKeys(p, refs.Path{"out", "input"}, inputKeys)
	checkFilledKeys(p, refs.Path{"out", "input", "metadata"}, metadataKeys)
	checkFilledKeys(p, refs.Path{"out", "input", "composite"}, compositeKeys)
	checkSpecFields(p)
	checkBucketKeys(p, requiredInput, "requirements", "there is no requirement")
	checkBucketKeys(p, observedInput, "resources", "there is no resource")
	checkBucketKeys(p, connectionsInput, "resources", "there is no resource")
	checkDetailNames(p)
	return nil
}

// checkFilledKeys holds the reads below a part of the input to the keys that the engine fills.
func checkFilledKeys(p *cuerule.Pass, part refs.Path, known []string) {
	declared := p.CUE.Value().LookupPath(cue.ParsePath(strings.Join(part, ".")))
	for _, use := range p.Refs().Under(part) {
		if len(use.Target) == 0 || !isFieldName(use.Target[0]) || slices.Contains(known, use.Target[0]) {
			continue
		}
		// What the module gives a value itself is there. A misspelt declaration has its own finding.
		name := use.Target[0]
		optional := declared.LookupPath(cue.MakePath(cue.Str(name).Optional())).Exists() && p.Refs().Declares(part, name)
		if !declared.LookupPath(cue.MakePath(cue.Str(name))).Exists() && (!optional || suggest.Closest(name, known) == "") {
			neverPresent(p, use, name, "the engine fills "+strings.Join(part, ".")+" with no", known)
		}
	}
}

func checkSpecFields(p *cuerule.Pass) {
	if p.XRD == nil {
		return
	}
	graph := p.Refs()
	for _, use := range graph.Under(refs.Path{"out", "input", "spec"}) {
		name, known := missingProperty(p.XRD.Spec, use.Target)
		if name != "" && !graph.Declares(refs.Path{"#Spec"}, name) && !graph.Declares(refs.Path{"out", "input"}, name) {
			neverPresent(p, use, name, "#Spec has no field", known)
		}
	}
}

// checkBucketKeys holds the reads below a part of the input to the keys of the output that it answers.
func checkBucketKeys(p *cuerule.Pass, input refs.Path, output, lacks string) {
	known := p.Refs().Labels(refs.Path{"out", output})
	if len(known) == 0 && misspells(p.CUE.Value(), fieldpath.New("out"), output) {
		return // the misspelling has its own finding
	}
	for _, use := range p.Refs().Under(input) {
		if len(use.Target) == 0 || use.Target[0] == refs.Any || slices.Contains(known, use.Target[0]) {
			continue
		}
		key := use.Target[0]
		isWrong := suggest.Closest(key, known) != "" || isFieldName(key) && !fromOtherStep(p, key)
		// A computed key may be any other, so only a slip of a written one counts.
		if slices.Contains(known, refs.Any) {
			isRendered := slices.ContainsFunc(p.Seen(), func(o *simulate.Object) bool { return o.Key == key })
			isWrong = output == "resources" && len(key) > 3 && suggest.Slip(key, known) != "" && !isRendered
		}
		if isWrong {
			neverPresent(p, use, key, lacks, known)
		}
	}
}

// checkDetailNames compares the names of connection details with those that fixtures give.
// A fixture need not give them all, so only a near miss of one that nothing reads counts.
func checkDetailNames(p *cuerule.Pass) {
	uses := slices.DeleteFunc(p.Refs().Under(connectionsInput), func(use refs.Use) bool { return len(use.Target) != 2 })
	for _, use := range uses {
		key, name := use.Target[0], use.Target[1]
		var given []string
		for _, r := range p.Renders() {
			given = slices.AppendSeq(given, maps.Keys(r.Input.Connections[key]))
		}
		slices.Sort(given)
		meant := suggest.Closest(name, given)
		isRead := slices.ContainsFunc(uses, func(other refs.Use) bool { return slices.Equal(other.Target, refs.Path{key, meant}) })
		if meant != "" && !isRead && !slices.Contains(given, name) {
			neverPresent(p, use, name, "the fixtures have no connection detail", given)
		}
	}
}

func neverPresent(p *cuerule.Pass, use refs.Use, name, what string, known []string) {
	// A misspelling in a let is reported there, not wherever the let is used.
	if slices.Index(use.Target, name) < use.Inherited {
		return
	}
	at := locate.Node(use.Node)
	meant := suggest.Closest(name, known)
	f := lint.Finding{
		Place: at, Message: fmt.Sprintf("%s %q, so this is never present%s", what, name, suggest.DidYouMean(name, known)),
		Fix: finding.ReplaceOnLine(at, name, meant),
	}
	if meant == "" {
		f.Remedy = "read a name that exists, or remove the read"
	}
	if slices.Equal(known, metadataKeys) && slices.Contains(compositeKeys, name) {
		f.Remedy = "declare `composite: {...}` in out.input, and read input.composite." + name
	}
	// A guard and its read on one line are one mistake.
	repeated := slices.ContainsFunc(p.Reported(), func(earlier lint.Finding) bool {
		return source.SameLine(earlier.Place, at) && earlier.Message == f.Message
	})
	if !repeated && !p.CausedOn(at) {
		p.Report(f)
	}
}

// fromOtherStep reports whether another step of the Composition may supply a key: the module
// declares such steps, or a fixture observes the key.
func fromOtherStep(p *cuerule.Pass, key string) bool {
	return p.CUE.Value().LookupPath(cue.ParsePath("#Pipeline")).Exists() ||
		slices.ContainsFunc(p.Renders(), func(r *simulate.Render) bool { return r.Input.Observed[key] != nil })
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
