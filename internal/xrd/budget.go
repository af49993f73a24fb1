package xrd

import (
	"fmt"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/fieldpath"
	"github.com/cuegate/cuegate/internal/schema"
)

// fitKeyRules sees to it that no rule that the translator wrote gets the CRD refused.
//
// The API server budgets a rule for the largest map that fits a request. A rule over budget
// first gets its map bounded at the size where its run-time limit would refuse it anyway, which
// turns away nothing more. If that is not enough, the rule is dropped with a warning.
func fitKeyRules(d *Definition, places *schema.Places) (*Definition, []Problem) {
	if !hasKeyRule(places) {
		return d, nil
	}
	var problems []Problem
	authorsBound := map[string]*int64{}
	for {
		spec := d.Spec.DeepCopy()
		changed := map[string]bool{}
		for _, err := range d.crdErrors() {
			at := d.locate(err.Field)
			declared, _ := places.Find(at.path)
			if at.rule == nil || declared.Rules[at.rule.Rule].KeyLimit == 0 || changed[at.name()] {
				continue
			}
			origin := declared.Rules[at.rule.Rule]
			changed[at.name()] = true
			edit(spec, at.path[1:], func(s *extv1.JSONSchemaProps) {
				original, tried := authorsBound[at.name()]
				if !tried {
					authorsBound[at.name()] = s.MaxProperties
					if s.MaxProperties == nil || *s.MaxProperties > origin.KeyLimit {
						s.MaxProperties = &origin.KeyLimit
					}
					return
				}
				s.MaxProperties = original
				s.XValidations = slices.DeleteFunc(s.XValidations, func(r extv1.ValidationRule) bool { return r.Rule == at.rule.Rule })
				why, remedy := "CEL cannot read this map", "give the map's values a type"
				if isCost(err) {
					why, remedy = "its rule is over the API server's CEL budget", "bound this map, and the lists and maps around it, with struct.MaxFields and list.MaxItems"
				}
				problems = append(problems, Problem{
					Kind: Drift, Place: origin.At, Path: at.name(), Remedy: remedy,
					Message: fmt.Sprintf("the XRD cannot carry the constraint on the keys of %s: %s, so keys are admitted that the render refuses", at.name(), why),
				})
			})
		}
		if len(changed) == 0 {
			return d, problems
		}
		d = New(d.API, spec, d.Status, d.places)
	}
}

func hasKeyRule(places *schema.Places) bool {
	if places == nil {
		return false
	}
	for _, rule := range places.Rules {
		if rule.KeyLimit > 0 {
			return true
		}
	}
	for _, field := range places.Fields {
		if hasKeyRule(field) {
			return true
		}
	}
	return hasKeyRule(places.Element)
}

func edit(s *extv1.JSONSchemaProps, path fieldpath.Path, change func(*extv1.JSONSchemaProps)) {
	switch {
	case len(path) == 0:
		change(s)
	case path[0].IsIndex:
		edit(elementOf(s), path[1:], change)
	default:
		field := s.Properties[path[0].Key]
		edit(&field, path[1:], change)
		s.Properties[path[0].Key] = field
	}
}
