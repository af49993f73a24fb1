package bundle

import (
	"fmt"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Field stands, among JSON-shaped values, for a field of the composite.
type Field struct {
	Path fieldpath.Path
	// Type is the schema's, or "" where any will do.
	Type string
	// Always means that every stored composite has it.
	Always bool
	// Unknown means that only the missing stdlib could declare it.
	Unknown bool
	// Where a composite lacks it, the chosen plan's entry in ByPlan stands in, then Static if
	// HasStatic. With neither, the value is left out.
	ByPlan    map[string]string
	Static    any
	HasStatic bool
}

// Text stands for a string with placeholders. Its parts are strings and Fields, of which an
// absent one adds nothing.
type Text []any

// sizePath holds the parameters that override the settings of a plan.
var sizePath = parametersPath.Key("size")

// field is lookUp for a path whose faults checkReads reports.
func (c *Conversion) field(p ClaimPath) Field {
	field, _ := c.lookUp(p)
	return field
}

// withFallbacks says what a mapping writes where the composite lacks its field.
func (c *Conversion) withFallbacks(field Field, static any) Field {
	if field.Always {
		return field
	}
	field.Static, field.HasStatic = static, static != nil
	if len(field.Path) == len(sizePath)+1 && field.Path.HasPrefix(sizePath) && (field.Type == "string" || field.Type == "") {
		for _, plan := range planNames {
			if value, ok := c.Plans[plan][field.Path[len(sizePath)].Key]; ok {
				if field.ByPlan == nil {
					field.ByPlan = map[string]string{}
				}
				field.ByPlan[plan] = value
			}
		}
	}
	return field
}

// dynamic returns a copy of a value in which each string with a placeholder is a Text.
func (c *Conversion) dynamic(value any) any {
	return fieldpath.MapLeaves(value, func(leaf any) any {
		whole, _ := leaf.(string)
		var text Text
		done := 0
		for _, m := range placeholder.FindAllStringSubmatchIndex(whole, -1) {
			if m[0] > done {
				text = append(text, whole[done:m[0]])
			}
			text = append(text, c.field(ClaimPath(whole[m[2]:m[3]])))
			done = m[1]
		}
		switch {
		case text == nil:
			return leaf
		case done < len(whole):
			text = append(text, whole[done:])
		}
		return text
	})
}

// evaluate returns a value with a composite's fields in it, as its KCL and its template form do.
// has is false for a Field that nothing gives a value.
func evaluate(value any, xr tree) (result any, has bool) {
	switch value := value.(type) {
	case Field:
		return value.of(xr)
	case Text:
		var text strings.Builder
		for _, part := range value {
			if part, has := evaluate(part, xr); has {
				fmt.Fprint(&text, part)
			}
		}
		return text.String(), true
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i], _ = evaluate(item, xr)
		}
		return items, true
	case tree:
		fields := tree{}
		for key, field := range value {
			if field, has := evaluate(field, xr); has {
				fields[key] = field
			}
		}
		return fields, true
	}
	return value, true
}

func (f Field) of(xr tree) (any, bool) {
	if value, _ := f.Path.Get(xr); value != nil {
		return value, true
	}
	plan, _ := planPath.Get(xr)
	if value, has := f.ByPlan[fmt.Sprint(plan)]; has {
		return value, true
	}
	if !f.HasStatic {
		return nil, false
	}
	return evaluate(f.Static, xr)
}
