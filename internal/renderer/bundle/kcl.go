package bundle

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
)

// kcl returns a value as a KCL expression that reads the composite from the variable oxr.
// It is one line, so that it fits at any indentation of a template.
func kcl(value any) string {
	var out strings.Builder
	writeKCL(&out, value)
	return out.String()
}

func writeKCL(out *strings.Builder, value any) {
	sequence := func(open, separator, end string, n int, item func(i int)) {
		out.WriteString(open)
		for i := range n {
			if i > 0 {
				out.WriteString(separator)
			}
			item(i)
		}
		out.WriteString(end)
	}
	switch value := value.(type) {
	case nil:
		out.WriteString("None")
	case bool:
		out.WriteString(map[bool]string{true: "True", false: "False"}[value])
	case string:
		out.WriteString(kclString(value))
	case Field:
		out.WriteString(kclField(value))
	case Text:
		sequence("(", " + ", ")", len(value), func(i int) { out.WriteString(kclPart(value[i])) })
	case []any:
		sequence("[", ", ", "]", len(value), func(i int) { writeKCL(out, value[i]) })
	case tree:
		keys := sortedKeys(value)
		sequence("{", ", ", "}", len(keys), func(i int) {
			out.WriteString(kclString(keys[i]) + ": ")
			writeKCL(out, value[keys[i]])
		})
	default:
		out.WriteString(jsontext.Compact(value))
	}
}

// kclString cuts the text at each ${, which KCL would evaluate. Its versions differ on how to escape that.
func kclString(text string) string {
	if quoted := jsontext.Compact(text); !strings.Contains(quoted, "${") {
		return quoted
	}
	return "(" + strings.ReplaceAll(jsontext.Compact(text), "${", `$" + "{`) + ")"
}

func kclPart(part any) string {
	field, ok := part.(Field)
	if !ok {
		return kcl(part)
	}
	text := kclPath(field.Path, field.Always)
	switch field.Type {
	case "string":
	case "boolean":
		text = "str(" + text + ").lower()"
	default:
		text = "str(" + text + ")"
	}
	if field.Always {
		return text
	}
	return kclEither(text, kclPath(field.Path, false), `""`)
}

func kclField(field Field) string {
	read := kclPath(field.Path, field.Always)
	if field.Always {
		return read
	}
	// Undefined leaves a key out. None would delete the chart's own default.
	otherwise := "Undefined"
	if field.HasStatic {
		otherwise = kcl(field.Static)
	}
	for _, plan := range slices.Backward(sortedKeys(field.ByPlan)) {
		otherwise = fmt.Sprintf("(%s if %s == %s else %s)", kclString(field.ByPlan[plan]), kclPath(planPath, true), kclString(plan), otherwise)
	}
	return kclEither(read, read, otherwise)
}

// kclEither does not use `or`, for which false, 0 and "" would count as absent.
func kclEither(value, read, otherwise string) string {
	return fmt.Sprintf("(%s if %s not in [None, Undefined] else %s)", value, read, otherwise)
}

var (
	kclName     = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)
	kclKeywords = strings.Fields(`True False None Undefined all and any as assert break check class continue def del elif else except
		filter final finally flow for from global if import in is lambda map mixin nonlocal not or pass protocol raise relaxed return
		rule schema struct try type validate while with yield`)
)

func kclPath(path fieldpath.Path, always bool) string {
	text, maybe := "oxr", "?"
	if always {
		maybe = ""
	}
	for _, step := range path {
		switch {
		case step.IsIndex: // an index past the end is an error, and a slice is not
			text += fmt.Sprintf("?[%d:%d]?[0]", step.Index, step.Index+1)
		case kclName.MatchString(step.Key) && !slices.Contains(kclKeywords, step.Key):
			text += maybe + "." + step.Key
		default:
			text += maybe + "[" + kclString(step.Key) + "]"
		}
	}
	return text
}
