package check

import (
	"slices"

	"github.com/cuegate/cuegate/lint"
)

// Set is the rules of a run, in the order in which they run.
type Set struct {
	rules []*Rule
	// partial means that there are more rules, so an unknown ID need not be a misspelt one.
	partial bool
}

// NewSet returns the set of all the rules that there are.
func NewSet(rules ...*Rule) Set { return Set{rules: rules} }

// Only leaves out the rules whose IDs keep refuses.
func Only(s Set, keep func(id string) bool) Set {
	return Set{rules: slices.DeleteFunc(slices.Clone(s.rules), func(rule *Rule) bool { return !keep(rule.ID) }), partial: true}
}

// Describe returns the rules without their code.
func Describe(s Set) []lint.Rule {
	described := make([]lint.Rule, len(s.rules))
	for i, rule := range s.rules {
		described[i] = lint.Rule{ID: rule.ID, Severity: rule.Severity, Summary: rule.Summary, Doc: rule.Doc, Remedy: rule.Remedy}
	}
	return described
}
