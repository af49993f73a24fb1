package check

import (
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/lint"
)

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
