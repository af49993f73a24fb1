package migrate

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"cuelang.org/go/cue/format"
	"cuelang.org/go/cue/literal"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
)

var (
	plainName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)
	// taken holds CUE's own words and those that the written files refer to. A bare label with such a
	// name would capture the reference.
	taken = strings.Fields(`package import for in if let else try otherwise fallback func null true false bool int int32 number string len error self
		list strings struct math time json input Parameters Plan`)
)

func quote(text string) string { return literal.String.Quote(text) }

func isPlain(name string) bool { return plainName.MatchString(name) && !slices.Contains(taken, name) }

func label(name string) string {
	if isPlain(name) {
		return name
	}
	return quote(name)
}

// selector returns the expression for a path below a named value.
func selector(root string, path fieldpath.Path) string {
	for _, step := range path {
		switch {
		case step.IsIndex:
			root += "[" + jsontext.Compact(step.Index) + "]"
		case isPlain(step.Key):
			root += "." + step.Key
		default:
			root += "[" + quote(step.Key) + "]"
		}
	}
	return root
}

// option is an expression that may have no value. It always has one where there is no guard.
type option struct {
	guard, value string
	// chain is a struct of one field without its braces, as it may stand after a label.
	chain string
}

func (o option) element() string {
	if o.guard == "" {
		return o.value
	}
	return "if " + o.guard + " != _|_ {" + o.value + "}"
}

func (o option) field(name string) string {
	return option{guard: o.guard, value: label(name) + ": " + cmp.Or(o.chain, o.value)}.element()
}

// write returns JSON-shaped data as CUE. special writes any other value, and may be nil.
func write(value any, special func(any) option) option {
	switch value := value.(type) {
	case nil, bool, int64, float64:
		return option{value: jsontext.Compact(value)}
	case string:
		return option{value: literal.String.WithOptionalTabIndent(1).Quote(value)}
	case []any:
		var items []string
		for _, item := range value {
			if o := write(item, special); o.value != "" {
				items = append(items, o.element())
			}
		}
		return option{value: list(items)}
	case map[string]any:
		var fields []string
		guarded := false
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if o := write(value[key], special); o.value != "" {
				fields = append(fields, o.field(key))
				guarded = guarded || o.guard != ""
			}
		}
		if len(fields) == 1 && !guarded {
			return option{value: block(fields), chain: fields[0]}
		}
		return option{value: block(fields)}
	}
	return special(value)
}

func data(value any) string { return write(value, nil).value }

func list(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

func block(lines []string) string {
	if len(lines) == 0 {
		return "{}"
	}
	return "{\n" + strings.Join(lines, "\n") + "\n}"
}

// comment keeps text a comment, whatever it holds.
func comment(text string) string {
	var out strings.Builder
	for line := range strings.Lines(strings.TrimSpace(text)) {
		words := strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' })
		out.WriteString(strings.TrimSpace("// "+strings.Join(words, " ")) + "\n")
	}
	return out.String()
}

// imports collects the packages that a file uses.
type imports map[string]bool

// call returns a call of a function such as strings.MaxRunes.
func (i imports) call(function string, arguments ...string) string {
	name, _, _ := strings.Cut(function, ".")
	i[name] = true
	return function + "(" + strings.Join(arguments, ", ") + ")"
}

// file returns a formatted file of the package.
func (i imports) file(body string) ([]byte, error) {
	text := "package api\n\n"
	if len(i) > 0 {
		text += "import (\n"
		for _, path := range slices.Sorted(maps.Keys(i)) {
			text += quote(path) + "\n"
		}
		text += ")\n\n"
	}
	return format.Source([]byte(text + body))
}
