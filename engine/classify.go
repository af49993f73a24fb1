package engine

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/cuegate/cuegate/internal/renderer"
)

// CUE's errors have no codes, so this is the one place that reads its English.
var (
	absentField = regexp.MustCompile(`field: ("(?:[^"\\]|\\.)*"|\S+)$`)
	noBranch    = regexp.MustCompile(`index out of range|incomplete|non-concrete`)
	mistyped    = regexp.MustCompile(`mismatched types|^invalid operands|^cannot use .*\(type `)
	noImport    = regexp.MustCompile(`cannot find|cannot fetch`)
)

// classify returns the code of one of CUE's messages, and the field that it finds absent.
func classify(message string) (code renderer.Code, field string) {
	if match := absentField.FindStringSubmatch(message); match != nil {
		field = match[1]
		if unquoted, err := strconv.Unquote(field); err == nil {
			field = unquoted
		}
	}
	switch {
	case noBranch.MatchString(message):
		return renderer.NoValue, field
	case noImport.MatchString(message):
		return renderer.MissingImport, field
	case strings.Contains(message, "add `out: ready.#Observe`"):
		return renderer.Unobserved, field
	case strings.Contains(message, "conflicting values"):
		return renderer.Conflict, field
	case field != "":
		return renderer.AbsentField, field
	}
	return renderer.Other, ""
}
