package xrd

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/kubeversion"
)

const (
	refusal    = "so the API server would reject the CRD"
	schemaRoot = "spec.validation.openAPIV3Schema"
)

// Validate returns what Crossplane or the API server would refuse, one problem for each cause,
// and the printer columns that could never show a value.
func (d *Definition) Validate() []Problem {
	if d.written != nil {
		return d.validateWritten()
	}
	// The CRD's errors would only repeat these.
	if problems := d.versionProblems(); len(problems) > 0 {
		return problems
	}
	type cause struct {
		at   source.Place
		path string
	}
	var problems, consequences []Problem
	seen := map[cause]bool{}
	for _, err := range slices.Concat(d.scopeErrors(), d.crdErrors()) {
		p, derived := d.explain(err)
		if derived {
			consequences = append(consequences, p)
		} else if c := (cause{p.Place, p.Path}); !seen[c] {
			seen[c] = true
			problems = append(problems, p)
		}
	}
	if len(problems) == 0 && len(consequences) > 0 {
		problems = consequences[:1]
	}
	for i := range d.API.PrinterColumns {
		prefix := APIPath(fieldpath.New("printerColumns").Index(i))
		if !slices.ContainsFunc(problems, func(p Problem) bool { return strings.HasPrefix(p.Path, prefix) }) {
			problems = append(problems, d.column(i)...)
		}
	}
	return problems
}

// crdErrors runs the API server's whole validation of a new CRD.
func (d *Definition) crdErrors() field.ErrorList {
	kubeversion.Use()
	var crd apiextensions.CustomResourceDefinition
	if err := extv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(d.CRD.DeepCopy(), &crd, nil); err != nil {
		return field.ErrorList{field.InternalError(field.NewPath(schemaRoot), err)}
	}
	errs := validation.ValidateCustomResourceDefinition(context.Background(), &crd)
	slices.SortStableFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Field, b.Field) }) // it walks maps
	return errs
}

// explain turns an error about the CRD into a problem on the line that causes it. A derived
// error merely repeats another, if there is one.
func (d *Definition) explain(err *field.Error) (p Problem, derived bool) {
	if path, derived, ok := apiCause(err.Field); ok {
		return d.explainAPI(path, err), derived
	}
	if p, ok := d.explainWarning(err.Field, err.Detail); ok {
		return p, false
	}
	at := d.locate(err.Field)
	name := FieldName(at.path)
	p = Problem{Kind: Refused, Place: d.Place(at.path), Path: name}
	detail := firstLine(err.ErrorBody())
	switch {
	case at.rule != nil:
		p.Place = d.RulePlace(at.path, at.rule.Rule)
		p.Message, p.Remedy = explainRule(name, at.rule.Rule, err)
		p.RuleFault = ruleFault(err)
	case strings.HasPrefix(at.rest, ".default"):
		p.Message = fmt.Sprintf("the default of %s is not valid, %s: %s", name, refusal, firstLine(err.Detail))
		p.Remedy = "change the default, or make the field optional or required so that it has none"
	default:
		p.Message = fmt.Sprintf("the schema of %s is not valid, %s: %s: %s", name, refusal, strings.TrimPrefix(at.rest, "."), detail)
		p.Remedy = keywordRemedy(err)
	}
	return p, len(at.path) == 0
}

// keywordRemedy is "" where the API server's message says what to write.
func keywordRemedy(err *field.Error) string {
	if strings.HasSuffix(err.Field, ".pattern") {
		return "write the pattern in Go's RE2 syntax, which has no lookahead, lookbehind or backreference"
	}
	return ""
}

var costFactor = regexp.MustCompile(`by factor of ([^(]+x)`)

func explainRule(name, rule string, err *field.Error) (message, remedy string) {
	subject := fmt.Sprintf("the rule %q on %s", rule, name)
	switch ruleFault(err) {
	case TooCostly:
		over := "the budget of all rules together"
		if m := costFactor.FindStringSubmatch(err.Detail); m != nil {
			over = "its budget by " + m[1]
		}
		return fmt.Sprintf("the estimated cost of %s exceeds %s, %s", subject, over, refusal),
			"limit the size of the lists, maps and strings that it reads or is nested in, with list.MaxItems, struct.MaxFields and strings.MaxRunes"
	case NoOldValue:
		return fmt.Sprintf("%s needs the old value, which an item of a list without keys does not have, %s", subject, refusal),
			"add @cuegate(listMapKey=…) to the list, or put the attribute on the whole list"
	}
	detail := err.Detail
	if detail == "" {
		detail = err.ErrorBody()
	}
	return fmt.Sprintf("%s is not valid, %s: %s", subject, refusal, firstLine(detail)), "write a CEL expression that gives a boolean, and reads only declared fields of self"
}

func ruleFault(err *field.Error) RuleFault {
	switch {
	case isCost(err):
		return TooCostly
	case strings.Contains(err.Detail, "uncorrelatable"):
		return NoOldValue
	}
	return 0
}

func isCost(err *field.Error) bool {
	return err.Type == field.ErrorTypeForbidden && strings.Contains(err.Detail, "cost")
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// location is the part of a composite that an error in the CRD's schema is about.
type location struct {
	// path has an index for the items of a list and for the values of a map.
	path fieldpath.Path
	// rest is what the error's path says beyond that, such as .default.
	rest string
	rule *extv1.ValidationRule
}

// FieldName prints the path of a part of the schema, as in spec.ports[*].name.
func FieldName(path fieldpath.Path) string {
	if len(path) == 0 {
		return "the XR"
	}
	return strings.ReplaceAll(path.String(), "[0]", "[*]")
}

var ruleIndex = regexp.MustCompile(`^\.x-kubernetes-validations\[(\d+)\]`)

func (d *Definition) locate(errorPath string) location {
	l := location{rest: strings.TrimPrefix(errorPath, schemaRoot)}
	s := d.CRD.Spec.Versions[0].Schema.OpenAPIV3Schema
	for descended := true; descended; {
		descended = false
		step := func(prefix string, to *extv1.JSONSchemaProps, path fieldpath.Path) {
			if rest, ok := strings.CutPrefix(l.rest, prefix); ok && !descended {
				l.rest = rest
				l.path = path
				s = to
				descended = true
			}
		}
		if element := ElementOf(s); element != nil {
			step(".items", element, l.path.Index(0))
			step(".additionalProperties", element, l.path.Index(0))
		}
		for name, property := range s.Properties {
			step(".properties["+name+"]", &property, l.path.Key(name))
		}
	}
	if m := ruleIndex.FindStringSubmatch(l.rest); m != nil {
		if i, _ := strconv.Atoi(m[1]); i < len(s.XValidations) {
			l.rule = &s.XValidations[i]
		}
	}
	return l
}

// ElementOf returns the schema of a list's items or a map's values, or nil.
func ElementOf(s *extv1.JSONSchemaProps) *extv1.JSONSchemaProps {
	switch {
	case s.Items != nil:
		return s.Items.Schema
	case s.AdditionalProperties != nil:
		return s.AdditionalProperties.Schema
	}
	return nil
}

// CostlyRule is a CEL rule that passes the API server's budget.
type CostlyRule struct {
	Field fieldpath.Path
	Rule  string
}

// CostlyRules lists the rules for whose cost the API server refuses the CRD.
func (d *Definition) CostlyRules() []CostlyRule {
	var costly []CostlyRule
	for _, err := range d.crdErrors() {
		if at := d.locate(err.Field); at.rule != nil && isCost(err) {
			costly = append(costly, CostlyRule{Field: at.path, Rule: at.rule.Rule})
		}
	}
	return costly
}
