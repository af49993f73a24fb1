package definition

import (
	"fmt"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/cue/openapi"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// fitRules sees to it that no rule that the translator wrote gets the CRD refused.
//
// The API server budgets a rule for the largest list or map that fits a request. A rule over budget
// first gets that bounded at the size where its run-time limit would refuse it anyway, which
// turns away nothing more. If that is not enough, the rule is dropped with a warning.
func fitRules(d *xrd.Definition, places *openapi.Places) (*xrd.Definition, []xrd.Problem) {
	if !hasCarryingRule(places) {
		return d, nil
	}
	var problems []xrd.Problem
	authorsBound := map[string]*int64{}
	for {
		spec := d.Spec.DeepCopy()
		changed := map[string]bool{}
		for _, costly := range d.CostlyRules() {
			name := xrd.FieldName(costly.Field)
			declared, _ := places.Find(costly.Field)
			origin := declared.Rules[costly.Rule]
			if origin.Carries == "" || changed[name] {
				continue
			}
			changed[name] = true
			edit(spec, costly.Field[1:], func(s *extv1.JSONSchemaProps) {
				bound := &s.MaxProperties
				if s.Items != nil {
					bound = &s.MaxItems
				}
				original, tried := authorsBound[name]
				if !tried {
					authorsBound[name] = *bound
					if *bound == nil || **bound > origin.SizeLimit {
						*bound = &origin.SizeLimit
					}
					return
				}
				*bound = original
				s.XValidations = slices.DeleteFunc(s.XValidations, func(r extv1.ValidationRule) bool { return r.Rule == costly.Rule })
				problems = append(problems, xrd.Problem{
					Kind: xrd.Drift, Place: origin.At, Path: name,
					Message: fmt.Sprintf("the XRD cannot express %s of %s within the CEL budget, so the API server accepts values that the render rejects", origin.Carries, name),
					Remedy:  "limit its size, and that of the lists, maps and strings around it and in it, with list.MaxItems, struct.MaxFields and strings.MaxRunes",
				})
			})
		}
		if len(changed) == 0 {
			return d, problems
		}
		d = d.WithSpec(spec)
	}
}

func hasCarryingRule(places *openapi.Places) bool {
	if places == nil {
		return false
	}
	for _, rule := range places.Rules {
		if rule.Carries != "" {
			return true
		}
	}
	for _, field := range places.Fields {
		if hasCarryingRule(field) {
			return true
		}
	}
	return hasCarryingRule(places.Element)
}

func edit(s *extv1.JSONSchemaProps, path fieldpath.Path, change func(*extv1.JSONSchemaProps)) {
	switch {
	case len(path) == 0:
		change(s)
	case path[0].IsIndex:
		edit(xrd.ElementOf(s), path[1:], change)
	default:
		field := s.Properties[path[0].Key]
		edit(&field, path[1:], change)
		s.Properties[path[0].Key] = field
	}
}
