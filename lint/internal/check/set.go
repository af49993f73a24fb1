package check

import (
	"slices"
	"strings"

	"github.com/cuegate/cuegate/lint"
)

// Set is the rules of a run, each after those that it follows from.
type Set struct {
	rules []*Rule
	// partial means that there are more rules, so an unknown ID need not be a misspelt one.
	partial bool
}

// NewSet returns the set of all the rules that there are. It panics on a declaration that names
// no rule, or that leads in a circle.
func NewSet(rules ...*Rule) Set {
	var s Set
	var place func(rule *Rule, depth int)
	place = func(rule *Rule, depth int) {
		if slices.Contains(s.rules, rule) {
			return
		}
		if depth > len(rules) {
			panic("check: " + rule.ID + " follows from itself")
		}
		if len(rule.FollowsFrom) > 0 && !slices.ContainsFunc(rules, rule.followsFrom) {
			panic("check: " + rule.ID + " follows from no rule that exists")
		}
		for _, cause := range rules {
			if len(rule.FollowsFrom) > 0 && rule.followsFrom(cause) {
				place(cause, depth+1)
			}
		}
		s.rules = append(s.rules, rule)
	}
	for _, rule := range rules {
		place(rule, 0)
	}
	return s
}

// changeFamily starts the IDs of the rules on what a change does.
const changeFamily = "change/"

// obstacles are the rules that say why two sides could not be compared.
var obstacles = []string{"module/load", "contract/api", "xrd/schema", "render/runaway"}

// forOptions leaves out the rules that a run does not ask for.
func (s Set) forOptions(options lint.Options) Set {
	if !options.ChangesOnly {
		return s
	}
	// The version that a change needs follows from what the rules on changes find.
	unneeded := func(rule *Rule) bool {
		return !slices.Contains(obstacles, rule.ID) && !strings.HasPrefix(rule.ID, changeFamily)
	}
	return Set{rules: slices.DeleteFunc(slices.Clone(s.rules), unneeded), partial: true}
}

// Describe returns the rules without their code.
func Describe(s Set) []lint.Rule {
	described := make([]lint.Rule, len(s.rules))
	for i, rule := range s.rules {
		described[i] = lint.Rule{ID: rule.ID, Severity: rule.Severity, Summary: rule.Summary, Doc: rule.Doc, Remedy: rule.Remedy, CompositionRemedy: rule.YAMLRemedy}
	}
	return described
}

// byID returns the rule of an ID, or nil.
func byID(rules []*Rule, id string) *Rule {
	if i := slices.IndexFunc(rules, func(rule *Rule) bool { return rule.ID == id }); i >= 0 {
		return rules[i]
	}
	return nil
}

func ids(rules []*Rule) []string {
	list := make([]string, len(rules))
	for i, rule := range rules {
		list[i] = rule.ID
	}
	return list
}
