package check

import (
	"cmp"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/coverage"
	"github.com/cuegate/cuegate/lint/internal/search"
)

// search shows every rule the renders of generated inputs, and measures what the fixtures leave out.
// It returns the fields that pass an imported type on.
func (s *stages) search() (passedOn []fieldpath.Path) {
	m := s.module
	rule := byID(s.rules, search.RuleIncomplete)
	if rule == nil || m.XRD == nil || m.Run.Ctx.Err() != nil {
		return nil
	}
	s.survive(rule, func() {
		outcome := search.Run(m, s.checkRender, slices.Clip(s.result.findings))
		if outcome.Incomplete != "" {
			s.pass(rule, &s.result.findings).Reportf(m.XRD.Place(fieldpath.New("spec")), "%s", outcome.Incomplete)
		}
		for _, found := range outcome.Found {
			s.pass(cmp.Or(byID(s.rules, found.Rule), rule), &s.result.findings).Report(found.Finding)
		}
		if m.Run.Options.Add {
			s.result.fail(s.addFixtures(outcome.Found))
		}
		s.result.summary.Inputs = outcome.Inputs
		s.result.summary.Coverage = coverage.Measure(m, outcome.Keys)
		passedOn = outcome.PassedOn
	})
	return passedOn
}

// addFixtures writes the inputs that the search found, and has the module run them too.
func (s *stages) addFixtures(all []*search.Found) error {
	defer s.module.Forget()
	for _, found := range all {
		if found.Severity == lint.Notice {
			continue
		}
		path, err := found.Keep(s.module.Dir)
		if err != nil {
			return err
		}
		if path != "" {
			s.result.summary.Added = append(s.result.summary.Added, path)
		}
	}
	return nil
}
