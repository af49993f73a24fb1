// Package cuetext writes CUE source as text. Whatever a user's file holds stays a string, a label or a comment.
package cuetext

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"cuelang.org/go/cue/literal"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
)

var (
	plainName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)
	keywords  = strings.Fields("package import for in if let else try otherwise fallback func null true false")
	// referenced holds the names, beside packages, that written files refer to.
	referenced = strings.Fields(`bool int int32 number string len error self matchN input
		Parameters Plan Spec Metadata Composite Observed Environment Waiting Winner`)
)

// Quote returns a string literal on one line.
func Quote(text string) string { return literal.String.Quote(text) }

// Escape returns text as it stands between the quotes of a literal.
func Escape(text string) string {
	quoted := Quote(text)
	return quoted[1 : len(quoted)-1]
}

func isIdentifier(name string) bool {
	return plainName.MatchString(name) && !slices.Contains(keywords, name)
}

// Label returns a field's label. It is quoted where it would otherwise capture a reference.
func Label(name string) string {
	if isIdentifier(name) && !slices.Contains(referenced, name) && packages[name] == "" {
		return name
	}
	return Quote(name)
}

// Selector returns the expression for a path below a value.
func Selector(root string, path fieldpath.Path) string {
	for _, step := range path {
		switch {
		case step.IsIndex:
			root += "[" + strconv.Itoa(step.Index) + "]"
		case isIdentifier(step.Key):
			root += "." + step.Key
		default:
			root += "[" + Quote(step.Key) + "]"
		}
	}
	return root
}

// Call returns a call of a function.
func Call(function string, arguments ...string) string {
	return function + "(" + strings.Join(arguments, ", ") + ")"
}

// List returns a list on one line.
func List(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

// Block returns a struct with a line for each declaration.
func Block(lines []string) string {
	if len(lines) == 0 {
		return "{}"
	}
	return "{\n" + strings.Join(lines, "\n") + "\n}"
}

// Data returns a JSON-shaped value.
func Data(value any) string {
	switch value := value.(type) {
	case string:
		return literal.String.WithOptionalTabIndent(1).Quote(value)
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = Data(item)
		}
		return List(items)
	case map[string]any:
		var fields []string
		for _, key := range slices.Sorted(maps.Keys(value)) {
			fields = append(fields, field(key, value[key]))
		}
		return Block(fields)
	}
	return jsontext.Compact(value)
}

// field writes a struct of one field without its braces.
func field(key string, value any) string {
	if inner, _ := value.(map[string]any); len(inner) == 1 {
		only := slices.Collect(maps.Keys(inner))[0]
		return Label(key) + ": " + field(only, inner[only])
	}
	return Label(key) + ": " + Data(value)
}

// Comment returns text as whole lines of comment, none of which is a directive to cuegate.
func Comment(text string) string {
	var out strings.Builder
	for line := range strings.Lines(strings.TrimSpace(strings.ReplaceAll(text, "cuegate:", "cuegate :"))) {
		words := strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' })
		out.WriteString(strings.TrimSpace("// "+strings.Join(words, " ")) + "\n")
	}
	return out.String()
}
