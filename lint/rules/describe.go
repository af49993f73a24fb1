package rules

import (
	_ "embed"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

// examples is written from the rules' tests by `make docs`. Its sections are named "RULE input FILE",
// "RULE before" and "RULE output".
//
//go:embed examples.txtar
var examples []byte

// All describes every rule.
func All() []lint.Rule {
	described := check.Describe(all())
	byRule := readExamples()
	for i, rule := range described {
		described[i].Example = byRule[rule.ID]
	}
	return described
}

func readExamples() map[string]*lint.Example {
	byRule := map[string]*lint.Example{}
	for _, section := range txtar.Parse(examples).Files {
		words := strings.Fields(section.Name)
		rule := words[0]
		// The markers of a fixture's own sections are stored with a space before them.
		text := strings.ReplaceAll("\n"+string(section.Data), "\n -- ", "\n-- ")[1:]
		switch words[1] {
		case "input":
			byRule[rule] = &lint.Example{File: words[2], Input: text}
		case "before":
			byRule[rule].Before = text
		case "output":
			byRule[rule].Output = text
		}
	}
	return byRule
}
