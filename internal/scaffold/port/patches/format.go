package patches

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cuegate/cuegate/internal/scaffold/cuetext"
)

// verbPattern matches a verb of Go's fmt: the number of its argument, and the rest.
var verbPattern = regexp.MustCompile(`%(?:\[([0-9]{1,3})\])?([^a-zA-Z%]*[a-zA-Z%]?)`)

// verbTypes has the verbs that print some types as an interpolation does.
var verbTypes = map[string][]string{
	"v": {text, integer, number, boolean}, "s": {text}, "q": {text}, "t": {boolean},
	"d": {integer}, "g": {integer, number}, ".0f": {integer}, ".f": {integer},
}

// formatted returns what fmt.Sprintf does, as an interpolation.
func formatted(format string, arguments ...value) (value, error) {
	if len(arguments) == 1 && arguments[0].typ == text && (format == "%s" || format == "%v") {
		return arguments[0], nil
	}
	var out strings.Builder
	var end, next int
	var numbered bool
	for _, match := range verbPattern.FindAllStringSubmatchIndex(format, -1) {
		out.WriteString(cuetext.Escape(format[end:match[0]]))
		end = match[1]
		verb := format[match[4]:match[5]]
		if verb == "%" {
			out.WriteString("%")
			continue
		}
		if match[2] >= 0 {
			position, _ := strconv.Atoi(format[match[2]:match[3]]) // it is a few digits
			next = position - 1
			numbered = true
		}
		if next < 0 || next >= len(arguments) {
			return value{}, errors.New("its fmt has more verbs than values")
		}
		printed, err := interpolated(verb, arguments[next])
		if err != nil {
			return value{}, err
		}
		out.WriteString(printed)
		next++
	}
	if next < len(arguments) && !numbered {
		return value{}, errors.New("its fmt has fewer verbs than values")
	}
	var conditions []string
	for _, argument := range arguments {
		conditions = append(conditions, argument.when)
	}
	return value{when: allOf(conditions...), expr: `"` + out.String() + cuetext.Escape(format[end:]) + `"`, typ: text}, nil
}

func interpolated(verb string, v value) (string, error) {
	types, known := verbTypes[verb]
	if !known || v.typ != unknown && !slices.Contains(types, v.typ) {
		return "", fmt.Errorf("its fmt has %%%s for a value of type %s", verb, cmp.Or(v.typ, "unknown"))
	}
	expr := v.expr
	if verb == "q" {
		expr = cuetext.Call("strconv.Quote", expr)
	}
	// An interpolation stands on one line.
	if strings.Contains(expr, `"""`) {
		return "", errors.New("its fmt is given a text of several lines")
	}
	return `\(` + strings.NewReplacer("{\n", "{", "\n}", "}", "\n", ", ").Replace(expr) + `)`, nil
}
