package xrd

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/jsonpath"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
)

// shows holds the schema types that a column of each type can show. A string column shows any.
var shows = map[string][]string{
	"integer": {"integer", "number"}, "number": {"integer", "number"}, "boolean": {"boolean"}, "date": {"string"},
}

// column reports a printer column that the API server admits but can never fill.
func (d *Definition) column(i int) []Problem {
	c := d.API.PrinterColumns[i]
	problem := func(key, message, remedy string) Problem {
		path := fieldpath.New("printerColumns").Index(i).Key(key)
		return Problem{Kind: BlankColumn, Place: d.APIPlace(path), Path: APIPath(path), Message: fmt.Sprintf("column %q %s", c.Name, message), Remedy: remedy}
	}
	parsed, err := jsonpath.Parse(c.Name, "{"+c.JSONPath+"}")
	if err != nil {
		return []Problem{problem("jsonPath", fmt.Sprintf("has a path that does not parse (%v), so it and all later columns vanish from listings", err), `write a path such as .status.url or .status.conditions[?(@.type=="Ready")].status`)}
	}
	steps, ok := parsed.Root.Nodes[0].(*jsonpath.ListNode)
	if !ok {
		return nil
	}
	s, missed := follow(d.Schema(), nil, steps.Nodes)
	// The claim has the same columns, and fields of its own.
	if missed != nil && d.Claim != nil {
		if own, lacks := follow(d.Claim.Spec.Versions[d.written.version].Schema.OpenAPIV3Schema, nil, steps.Nodes); lacks == nil {
			s = own
			missed = nil
		}
	}
	if missed != nil {
		p := problem("jsonPath", fmt.Sprintf("is always blank: %s%s", missed.why, suggest.DidYouMean(missed.name, missed.known)), "point it at a declared field, or declare this one")
		if meant := suggest.Closest(missed.name, missed.known); meant != "" && strings.Count(c.JSONPath, "."+missed.name) == 1 {
			p = replacing(p, c.JSONPath, strings.Replace(c.JSONPath, "."+missed.name, "."+meant, 1))
		}
		return []Problem{p}
	}
	if types, limited := shows[c.Type]; limited && s != nil && s.Type != "" && !slices.Contains(types, s.Type) {
		better := s.Type
		if _, scalar := shows[better]; !scalar {
			better = "string"
		}
		return []Problem{replacing(problem("type", fmt.Sprintf("is always blank: its type is %s, but that of %s is %s", c.Type, c.JSONPath, s.Type), ""), c.Type, better)}
	}
	return nil
}

// miss is a step of a JSONPath that no composite has.
type miss struct {
	why, name string
	known     []string
}

// follow returns the schema that the steps lead to, or nil where that cannot be known.
func follow(s *extv1.JSONSchemaProps, at fieldpath.Path, steps []jsonpath.Node) (*extv1.JSONSchemaProps, *miss) {
	for _, step := range steps {
		if s.Type == "" && !s.XIntOrString {
			return nil, nil
		}
		switch step := step.(type) {
		case *jsonpath.FieldNode:
			if step.Value == "" {
				continue
			}
			known := slices.Collect(maps.Keys(s.Properties))
			next, declared := s.Properties[step.Value]
			if at.String() == "metadata" {
				known = slices.Collect(maps.Keys(metav1.ObjectMeta{}.SwaggerDoc()))
			}
			switch {
			case declared:
				s = &next
			case s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
				s = s.AdditionalProperties.Schema
			case s.XPreserveUnknownFields != nil || slices.Contains(known, step.Value):
				return nil, nil
			case s.Type == "array":
				return nil, &miss{why: fmt.Sprintf("%s is a list, so it needs an index before .%s", at, step.Value)}
			default:
				return nil, &miss{why: fmt.Sprintf("the schema has no %s", at.Key(step.Value)), name: step.Value, known: known}
			}
			at = at.Key(step.Value)
		case *jsonpath.ArrayNode, *jsonpath.FilterNode:
			if s.Items == nil {
				return nil, &miss{why: fmt.Sprintf("%s is not a list", at)}
			}
			s, at = s.Items.Schema, at.Index(0)
			if filter, ok := step.(*jsonpath.FilterNode); ok {
				if _, missed := follow(s, at, filter.Left.Nodes); missed != nil {
					return nil, missed
				}
			}
		default:
			return nil, nil
		}
	}
	return s, nil
}
