package customresource

import (
	"regexp"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
)

var selfField = regexp.MustCompile(`\bself((?:\.\??\w+)+)`)

// placeRule moves the failure of a CEL rule from its struct to the first written field that
// the rule reads. If it reads one that is missing, the struct is the place to add that.
func (v *version) placeRule(p Problem, written apply.Object) Problem {
	holder := schemaAt(v.structural, p.Path)
	if holder == nil {
		return p
	}
	var read []fieldpath.Path
	missing := false
	for _, m := range selfField.FindAllStringSubmatch(failedRule(holder.XValidations, p.Message), -1) {
		at, field := p.Path, holder
		for key := range strings.SplitSeq(strings.ReplaceAll(m[1][1:], "?", ""), ".") {
			inner, isField := field.Properties[key]
			if !isField {
				break // a method, such as size
			}
			at = at.Key(key)
			field = &inner
		}
		switch _, present := at.Get(written); {
		case !present:
			missing = missing || field.Default.Object == nil
		case field != holder && !slices.ContainsFunc(read, at.HasPrefix):
			read = append(read, at)
		}
	}
	switch {
	case len(read) == 0:
	case missing:
		p.Also = read
	default:
		p.Path, p.Also = read[0], read[1:]
	}
	return p
}

// failedRule returns the text of the rule that gave a message, or "".
func failedRule(rules extv1.ValidationRules, message string) string {
	var computed []string
	for _, rule := range rules {
		if text := strings.TrimSpace(rule.Message); text != "" && strings.HasSuffix(message, text) || strings.Contains(message, strings.TrimSpace(rule.Rule)) {
			return rule.Rule
		}
		if rule.MessageExpression != "" {
			computed = append(computed, rule.Rule)
		}
	}
	if len(computed) == 1 {
		return computed[0]
	}
	return ""
}

func schemaAt(s *structuralschema.Structural, at fieldpath.Path) *structuralschema.Structural {
	for _, step := range at {
		s, _ = child(s, step)
		if s == nil {
			return nil
		}
	}
	return s
}

// child returns the schema of a field or an item, or nil, and the keywords that lead to it.
func child(s *structuralschema.Structural, step fieldpath.Step) (*structuralschema.Structural, fieldpath.Path) {
	switch inner, isField := s.Properties[step.Key]; {
	case step.IsIndex:
		return s.Items, fieldpath.New("items")
	case isField:
		return &inner, fieldpath.New("properties", step.Key)
	case s.AdditionalProperties != nil:
		return s.AdditionalProperties.Structural, fieldpath.New("additionalProperties")
	}
	return nil, nil
}
