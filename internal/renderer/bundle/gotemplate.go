package bundle

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
)

// goTemplate returns a value as an expression of function-go-templating, which reads the composite from
// the variable $xr. It is one line, so that it fits at any indentation of a template.
func goTemplate(value any) string {
	switch value := value.(type) {
	case nil:
		return `(index (dict) "")` // a bare nil may only be an argument
	case string:
		return strconv.Quote(value)
	case Field:
		return templateField(value)
	case Text:
		return call("join", `""`, goTemplate([]any(value))) // it leaves out what is nil
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = goTemplate(item)
		}
		return call("list", items...)
	case tree:
		return templateMapping(value)
	}
	return jsontext.Compact(value)
}

func call(function string, arguments ...string) string {
	return "(" + strings.Join(append([]string{function}, arguments...), " ") + ")"
}

// templateMapping leaves out the key of a field that has no value. Null would delete the chart's own default.
func templateMapping(fields tree) string {
	noKey := ""
	for slices.Contains(sortedKeys(fields), noKey) {
		noKey += "-"
	}
	var entries, omitted []string
	for _, key := range sortedKeys(fields) {
		value := goTemplate(fields[key])
		entries = append(entries, strconv.Quote(key), value)
		if field, isField := fields[key].(Field); isField && field.mayBeAbsent() {
			omitted = append(omitted, call("ternary", strconv.Quote(key), strconv.Quote(noKey), isNil(value)))
		}
	}
	mapping := call("dict", entries...)
	if len(omitted) == 0 {
		return mapping
	}
	return call("omit", append([]string{mapping}, omitted...)...)
}

func (f Field) mayBeAbsent() bool {
	return !f.Always && !f.HasStatic && len(f.ByPlan) < len(planNames)
}

func isNil(value string) string { return call("kindIs", `"invalid"`, value) }

// templateField does not use `default`, for which false, 0 and "" would count as absent.
func templateField(field Field) string {
	otherwise := "nil"
	if field.HasStatic {
		otherwise = goTemplate(field.Static)
	}
	if field.ByPlan != nil {
		byPlan := tree{}
		for plan, value := range field.ByPlan {
			byPlan[plan] = value
		}
		otherwise = call("dig", templateRead(planPath, "nil"), otherwise, goTemplate(byPlan))
	}
	return templateRead(field.Path, otherwise)
}

// templateRead returns the value at a path of the composite, or else another.
func templateRead(path fieldpath.Path, otherwise string) string {
	// A claim path that is not valid gives no path, and checkReads reports it.
	if len(path) == 0 {
		return otherwise
	}
	start := len(path)
	for start > 0 && !path[start-1].IsIndex {
		start--
	}
	if start == len(path) {
		// An index past the end is an error, so a list that is too short gives way to one that ends in the other value.
		index := path[start-1].Index
		items := templateRead(path[:start-1], "(list)")
		padding := call("append", fmt.Sprintf("(until %d)", index), otherwise)
		return call("index", call("ternary", items, padding, fmt.Sprintf("(gt (len %s) %d)", items, index)), strconv.Itoa(index))
	}
	parent := "$xr"
	if start > 0 {
		parent = templateRead(path[:start], "(dict)")
	}
	var keys []string
	for _, step := range path[start:] {
		keys = append(keys, strconv.Quote(step.Key))
	}
	return call("dig", append(keys, otherwise, parent)...)
}
