package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/ignore"
	"github.com/cuegate/cuegate/internal/simulate"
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

// acknowledgement says why a break is intended, or is "".
func (s *stages) acknowledgement(f lint.Finding) string {
	hooks := s.hooksOf(f)
	if !hooks.Acknowledgeable || s.review == nil {
		return ""
	}
	comment := s.covering(f)
	if !hooks.Destructive {
		if comment != nil {
			return comment.Reason
		}
		return s.review.Acknowledged
	}
	// A comment that was released already is about an earlier loss.
	released := func(old *ignore.Comment) bool { return old.Rule == comment.Rule && old.Reason == comment.Reason }
	if comment != nil && !slices.ContainsFunc(s.review.Released, released) {
		return comment.Reason
	}
	return s.review.Accepted
}

const ruleFixtureFailed = "fixture/failed"

// hiddenFailures reports the fixtures that fail, or could not run, while the findings that say why
// are silenced. Its own findings cannot be silenced.
func (s *stages) hiddenFailures(shown []lint.Finding) []lint.Finding {
	m := s.module
	rule := byID(s.rules, ruleFixtureFailed)
	isError := func(f lint.Finding) bool { return f.Severity == lint.Error }
	if rule == nil || len(s.result.errs) > 0 || slices.ContainsFunc(shown, isError) {
		return nil
	}
	explained := func(fixture string) bool {
		return slices.ContainsFunc(shown, func(f lint.Finding) bool {
			// A warning explains a failure only if it is an error that the configuration lowered.
			lowered := f.Severity == lint.Warning && s.configured(f.Rule, f.File) != "" && s.hooksOf(f).Testing
			return lowered && f.Fixture == fixture
		})
	}
	var found []lint.Finding
	report := func(at lint.Place, fixture, message string) {
		if !explained(fixture) {
			found = append(found, lint.Finding{Rule: rule.ID, Severity: rule.Severity, Remedy: rule.Remedy, Module: m.Name, Place: at, Fixture: fixture, Message: message})
		}
	}
	if m.LoadErr != nil {
		report(m.Top, "", "the module does not load, so no fixture was run, and the finding that says why is turned off or ignored")
	}
	for _, c := range m.Fixtures().Cases {
		if !c.Passed() {
			report(source.Line(c.Path, 1), c.Name, fmt.Sprintf("fixture %q fails, and the finding that says why is turned off or ignored", c.Name))
		}
	}
	return found
}

func ids(rules []*Rule) []string {
	list := make([]string, len(rules))
	for i, rule := range rules {
		list[i] = rule.ID
	}
	return list
}

func (c *checker) ignoreFaults(m *simulate.Module, ran []*Rule, comments ignore.Comments, used map[*ignore.Comment]bool) []lint.Finding {
	// Only a run in which everything was tried can tell that a comment silences nothing.
	complete := m.LoadErr == nil && m.XRD != nil && m.Search() != lint.SearchNone
	for _, fixture := range m.Fixtures().Cases {
		complete = complete && fixture.Passed()
	}
	var faults []lint.Finding
	for _, comment := range comments {
		f := lint.Finding{Rule: ruleIgnore, Severity: lint.Warning, Place: comment.Place, Remedy: "write `cuegate:ignore RULE reason`"}
		switch {
		case comment.Rule == "":
			f.Message = "this ignore comment names no rule, so it silences nothing"
		case !slices.Contains(ids(c.rules), comment.Rule):
			f.Message = fmt.Sprintf("there is no rule %q%s", comment.Rule, suggest.DidYouMean(comment.Rule, ids(c.rules)))
		case comment.Reason == "":
			f.Message = "this ignore comment gives no reason, so it silences nothing"
		case !used[comment] && complete && slices.Contains(ids(ran), comment.Rule):
			f.Message = fmt.Sprintf("this ignore comment silences nothing: %s has no finding on line %d", comment.Rule, comment.Target)
			f.Remedy = "remove the comment"
		default:
			continue
		}
		faults = append(faults, f)
	}
	return faults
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
