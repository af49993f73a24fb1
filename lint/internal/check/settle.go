package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/ignore"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
)

// settle applies a module's ignore comments and configured severities to its findings.
func (c *checker) settle(m *simulate.Module, ran []*Rule, findings []lint.Finding) []lint.Finding {
	files := m.WrittenFiles()
	own := ignore.Scan(files...)
	// A package that several APIs share has its comments too, but no one API can call them unused.
	var shared []string
	for _, f := range findings {
		if m.Renderer != nil && m.Renderer.Owns(f.File) && !slices.Contains(files, f.File) && !slices.Contains(shared, f.File) {
			shared = append(shared, f.File)
		}
	}
	comments := slices.Concat(own, ignore.Scan(shared...))
	used := map[*ignore.Comment]bool{}
	findings = slices.DeleteFunc(findings, func(f lint.Finding) bool {
		comment := comments.Covering(f.Rule, f.Place)
		used[comment] = true
		return comment != nil && !acknowledgeable(ran, f.Rule)
	})
	for i, f := range findings {
		if comment := comments.Covering(f.Rule, f.Place); comment != nil {
			findings[i] = acknowledged(f, comment.Reason)
		}
	}
	if !c.partial {
		findings = append(findings, c.unknownRules(m.Config)...)
		if !c.run.Options.FixturesOnly {
			findings = append(findings, c.ignoreFaults(m, ran, own, used)...)
		}
	}

	kept := findings[:0]
	for _, f := range findings {
		f.Module = m.Name
		switch severity := m.Config.Severity(f.Rule, f.File); {
		case severity == config.Off:
			continue
		case severity != "" && (f.Severity != lint.Notice || !acknowledgeable(ran, f.Rule)):
			f.Severity = lint.Severity(severity)
		}
		kept = append(kept, f)
	}
	return kept
}

func acknowledgeable(rules []*Rule, id string) bool {
	return slices.ContainsFunc(rules, func(rule *Rule) bool { return rule.ID == id && rule.Hooks.Acknowledgeable })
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
			f.Message, f.Remedy = fmt.Sprintf("this ignore comment silences nothing: %s has no finding on line %d", comment.Rule, comment.Target), "remove the comment"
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
