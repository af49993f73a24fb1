package xrd

import (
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
)

// validateWritten is Validate for an XRD in YAML, whose CRD has its outline: each of the API
// server's errors goes to the line with the same path.
func (d *Definition) validateWritten() []Problem {
	var problems, consequences []Problem
	for _, err := range d.crdErrors() {
		p, derived := d.written.explain(err)
		switch {
		case derived:
			consequences = append(consequences, p)
		case !slices.ContainsFunc(problems, func(known Problem) bool { return known.Place == p.Place }):
			problems = append(problems, p)
		}
	}
	if len(problems) == 0 && len(consequences) > 0 {
		problems = consequences[:1]
	}
	if len(problems) > 0 {
		return problems
	}
	if d.Claim != nil {
		problems = d.written.checkClaimNames(d.Claim.Spec.Names)
	}
	for i := range d.API.PrinterColumns {
		for _, p := range d.column(i) {
			p.Path = ""
			problems = append(problems, p)
		}
	}
	return problems
}

func (m *manifest) checkClaimNames(names extv1.CustomResourceDefinitionNames) []Problem {
	var internal apiextensions.CustomResourceDefinitionNames
	_ = extv1.Convert_v1_CustomResourceDefinitionNames_To_apiextensions_CustomResourceDefinitionNames(&names, &internal, nil) // it only copies
	errs := validation.ValidateCustomResourceDefinitionNames(&internal, field.NewPath("spec", "claimNames"))
	if len(errs) == 0 {
		return nil
	}
	p, _ := m.explain(errs[0])
	return []Problem{p}
}

var errorStep = regexp.MustCompile(`properties\[([^\]]*)\]|\[(\d+)\]|[^.\[\]]+`)

// errorPath turns the path of an error in the CRD into that of its cause in the XRD.
func (m *manifest) errorPath(crdField string) fieldpath.Path {
	// What all versions share, the API server validates once, above them.
	version := versionPath(m.version).String()
	crdField = strings.NewReplacer(
		"spec.validation.", version+".schema.", "spec.additionalPrinterColumns", version+".additionalPrinterColumns",
		"spec.subresources", version+".subresources", "JSONPath", "jsonPath",
	).Replace(crdField)
	if crdField == "spec.version" {
		return versionPath(0).Key("name")
	}
	var path fieldpath.Path
	for _, step := range errorStep.FindAllStringSubmatch(crdField, -1) {
		switch {
		case step[1] != "":
			path = path.Key("properties", step[1])
		case step[2] != "":
			index, _ := strconv.Atoi(step[2]) // it is all digits
			path = path.Index(index)
		default:
			path = path.Key(step[0])
		}
	}
	return path
}

// explain places and words an error about the CRD. A derived error merely repeats another, if there is one.
func (m *manifest) explain(err *field.Error) (p Problem, derived bool) {
	at := m.errorPath(err.Field)
	p = Problem{Kind: Refused, Place: m.doc.Place(at), Path: at.String()}
	detail := firstLine(err.ErrorBody())
	depth := len(schemaPath(0))
	if len(at) < depth || at[depth-1].Key != "openAPIV3Schema" {
		p.Message = fmt.Sprintf("%s is not valid, %s: %s", at, refusal, detail)
		if !strings.Contains(p.Path, "PrinterColumns") {
			p.Kind = BadName
		}
		if err.Field == "metadata.name" {
			p.Remedy = "write " + m.stored.Spec.Names.Plural + "." + m.stored.Spec.Group
		}
		_, written := at.Get(m.doc.Value)
		return p, !written || err.Field == "metadata.name"
	}

	property, rest := fieldAt(at[depth:])
	// Where a list has no items, the list is at fault.
	if _, written := at.Get(m.doc.Value); !written && len(rest) == 0 && at[len(at)-1].Key == "items" {
		property = property[:len(property)-1]
		rest = fieldpath.New("items")
	}
	name := FieldName(property)
	p.Path = name
	switch {
	case len(rest) > 1 && rest[0].Key == "x-kubernetes-validations":
		rule, _ := at[:len(at)-len(rest)+2].Get(m.doc.Value)
		p.Message, p.Remedy = explainRule(name, fieldpath.Text(rule, "rule"), err)
		if isCost(err) {
			p.Remedy = "limit the size of the lists, maps and strings that it reads or is nested in, with maxItems, maxProperties and maxLength"
		} else if strings.Contains(err.Detail, "uncorrelatable") {
			p.Remedy = "give the list `x-kubernetes-list-type: map` and keys, or put the rule on the whole list"
		}
	case len(rest) > 0 && rest[0].Key == "default":
		p.Message = fmt.Sprintf("the default of %s is not valid, %s: %s", name, refusal, detail)
		p.Remedy = "change the default to a value that the schema allows"
	case len(rest) == 1 && err.Type == field.ErrorTypeRequired:
		p.Message = fmt.Sprintf("the schema of %s has no %s, %s", name, rest, refusal)
		p.Remedy = fmt.Sprintf("add `%s`", rest)
	default:
		p.Message = fmt.Sprintf("the schema of %s is not valid, %s: %s: %s", name, refusal, rest, detail)
		p.Remedy = keywordRemedy(err)
	}
	return p, len(property) == 0 && len(rest) == 0
}
