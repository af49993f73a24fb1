package xrd

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

// optionalRead is a CEL rule that names a field which may be absent, and never tests for it.
type optionalRead struct {
	holder fieldpath.Path
	rule   extv1.ValidationRule
	// field is the name in the schema, and inCEL that in the rule.
	field, inCEL string
}

// The most specs that are generated, and the most composites that are admitted, for one module.
const maxReadSpecs, maxReadTrials = 32, 400

// checkOptionalReads reports a read only with proof: a composite that nothing else refuses.
func checkOptionalReads(p *check.Pass) error {
	if p.XRD == nil || p.Gate() == nil {
		return nil
	}
	open, _ := optionalReads(fieldpath.New("spec"), p.XRD.Spec)
	if len(open) == 0 {
		return nil
	}
	trials := 0
	try := func(spec renderer.Object) (admitted bool) {
		trials++
		if trials > maxReadTrials || len(open) == 0 {
			return true
		}
		_, refusals := p.Gate().Admit(inputs.Manifest(p.XRD.API, "a", inputs.DefaultNamespace, spec))
		if slices.ContainsFunc(refusals, func(r inputs.Refusal) bool { return !strings.Contains(r.Message, "no such key: ") }) {
			return false
		}
		open = slices.DeleteFunc(open, func(read optionalRead) bool {
			proven := slices.ContainsFunc(refusals, read.causes)
			if proven {
				p.Report(read.finding(p))
			}
			return proven
		})
		return len(refusals) == 0
	}
	var seeds []renderer.Object
	for _, r := range p.Renders() {
		seeds = append(seeds, r.Input.Spec)
	}
	for _, spec := range specgen.Specs(p.XRD.Spec, specgen.Options{Seeds: seeds}, maxReadSpecs, try) {
		fieldpath.Walk(spec, func(at fieldpath.Path, _ any) bool {
			if last := len(at) - 1; last >= 0 && slices.ContainsFunc(open, func(read optionalRead) bool { return read.field == at[last].Key }) {
				without := apply.Normalize(spec)
				holder, _ := at[:last].Get(without)
				fields, _ := holder.(renderer.Object)
				delete(fields, at[last].Key)
				try(without)
			}
			return trials < maxReadTrials
		})
	}
	return nil
}

// optionalReads returns the suspect reads in a schema, and the names of the fields that may be absent.
func optionalReads(at fieldpath.Path, s *extv1.JSONSchemaProps) (reads []optionalRead, optional []string) {
	descend := func(at fieldpath.Path, inner *extv1.JSONSchemaProps) {
		innerReads, innerOptional := optionalReads(at, inner)
		reads, optional = append(reads, innerReads...), append(optional, innerOptional...)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		property := s.Properties[name]
		if property.Default == nil && !slices.Contains(s.Required, name) {
			optional = append(optional, name)
		}
		descend(at.Key(name), &property)
	}
	if element := xrd.ElementOf(s); element != nil {
		descend(at.Index(0), element)
	}
	optional = slices.Compact(slices.Sorted(slices.Values(optional)))
	for _, rule := range s.XValidations {
		for _, name := range optional {
			inCEL, ok := apiservercel.Escape(name)
			if ok && strings.Contains(rule.Rule, "."+inCEL) && !regexp.MustCompile(`\bhas\([^()]*\.`+inCEL+`\s*\)`).MatchString(rule.Rule) {
				reads = append(reads, optionalRead{at, rule, name, inCEL})
			}
		}
	}
	return reads, optional
}

// causes reports whether a refusal is this read's. The server names a rule by its message, if it has one.
func (r optionalRead) causes(refusal inputs.Refusal) bool {
	name := strings.TrimSpace(r.rule.Message)
	if name == "" {
		name = strings.TrimSpace(r.rule.Rule)
	}
	name, _, _ = strings.Cut(name[:min(len(name), 200)], "\n")
	return strings.Contains(refusal.Message, "no such key: "+r.inCEL+" evaluating rule: "+name)
}

func (r optionalRead) finding(p *check.Pass) lint.Finding {
	holder := xrd.FieldName(r.holder)
	return lint.Finding{
		Severity: lint.Warning, Place: p.XRD.RulePlace(r.holder, r.rule.Rule), Path: holder, Cause: r.field,
		Message: fmt.Sprintf(`the rule on %s reads the optional field %s without has(), so the API server can reject an XR that leaves it out with "no such key"`, holder, r.field),
		Remedy:  "test for the field first, as in `!has(self.x) || …`, or give it a default",
	}
}
