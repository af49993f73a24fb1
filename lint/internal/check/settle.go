package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/ignore"
	"github.com/cuegate/cuegate/lint"
)

// settle applies a module's ignore comments and configured severities to its findings.
func (c *checker) settle(s *stages) []lint.Finding {
	m := s.module
	used := map[*ignore.Comment]bool{}
	var findings []lint.Finding
	s.unsettled = s.result.findings
	for _, f := range s.unsettled {
		comment := s.covering(f)
		used[comment] = true
		if comment == nil || s.hooksOf(f).Acknowledgeable {
			findings = append(findings, f)
		}
	}
	if !c.partial {
		findings = append(findings, c.unknownRules(m.Config)...)
	}
	if !c.partial && !c.run.Options.FixturesOnly {
		// A package that several APIs share has its comments too, but no one API can call them unused.
		var own ignore.Comments
		for _, file := range m.WrittenFiles() {
			own = append(own, s.commentsIn(file)...)
		}
		findings = append(findings, c.ignoreFaults(m, s.rules, own, used)...)
	}

	var kept []lint.Finding
	for _, f := range findings {
		f.Module = m.Name
		f.Severity = s.severityOf(f)
		// Where only changes are asked for, the rules on them run for the version's sake.
		if f.Severity == config.Off || c.run.Options.ChangesOnly && s.hooksOf(f).Acknowledgeable {
			continue
		}
		kept = append(kept, acknowledged(f, s.acknowledgement(f)))
	}
	return append(kept, s.hiddenFailures(kept)...)
}

// hooksOf returns the hooks of a finding's rule, which are empty where that did not run.
func (s *stages) hooksOf(f lint.Finding) Hooks {
	if rule := byID(s.rules, f.Rule); rule != nil {
		return rule.Hooks
	}
	return Hooks{}
}

func (c *checker) unknownRules(settings *config.Config) []lint.Finding {
	var faults []lint.Finding
	for _, mention := range settings.Mentions() {
		family, isFamily := strings.CutSuffix(mention.ID, "*")
		known := slices.ContainsFunc(c.rules, func(rule *Rule) bool {
			return rule.ID == mention.ID || isFamily && strings.HasSuffix(family, "/") && strings.HasPrefix(rule.ID, family)
		})
		if !known {
			faults = append(faults, lint.Finding{
				Rule: "config/invalid", Severity: lint.Error, Place: mention.Place, Remedy: "`cuegate rules` lists the rules",
				Message: fmt.Sprintf("there is no rule %q%s", mention.ID, suggest.DidYouMean(mention.ID, ids(c.rules))),
			})
		}
	}
	return faults
}
