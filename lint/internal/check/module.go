package check

import (
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
)

// result is what came of one module.
type result struct {
	summary  lint.ModuleReport
	findings []lint.Finding
	errs     []error
}

func (c *checker) checkModule(target discover.Target) result {
	options := c.run.Options
	m := c.run.Module(target)
	r := result{summary: lint.ModuleReport{Module: m.Name, Dir: m.Dir, IsComposition: target.Format == discover.Composition}}
	if m.ConfigErr != nil {
		placed := source.AsError(m.ConfigErr, m.Top)
		r.findings = []lint.Finding{{Rule: "config/invalid", Severity: lint.Error, Place: placed.Place, Message: placed.Message}}
		r.errs = []error{lint.ErrConfiguration}
		return c.finish(r, m.Secrets)
	}
	s := newStages(m, c.Set, c.review(m), &r)
	s.run()
	r.findings = append(r.findings, c.runawayFindings(m)...)
	r.summary.Changes = s.changes()
	r.summary.CannotUpgrade = s.review != nil && s.review.CannotUpgrade()
	r.summarize(m)
	if !options.FixturesOnly && !options.ChangesOnly {
		r.summary.LacksEnvironment = m.MissingEnvironment() != nil
		for _, kind := range m.ForeignKinds() {
			r.summary.CustomKinds = append(r.summary.CustomKinds, kind.String())
		}
		r.summary.Dependencies = m.Dependencies()
		var err error
		r.summary.Role, err = m.Role()
		r.fail(err)
	}
	r.findings = c.settle(s)
	c.checkUnderBase(s)
	return c.finish(r, m.Secrets)
}

// fail notes that a check could not be made, unless err is nil.
func (r *result) fail(err error) {
	if err != nil {
		r.errs = append(r.errs, err)
	}
}

func (r *result) summarize(m *simulate.Module) {
	for _, c := range m.Fixtures().Cases {
		entry := lint.FixtureResult{Name: c.Name, Status: "pass"}
		switch {
		case !c.Passed():
			entry.Status = "fail"
		case c.Seeded:
			entry.Status = "seed"
		case c.Updated:
			entry.Status = "update"
		}
		if c.Outcome != nil {
			entry.Description = c.Outcome.Case.Description
		}
		r.summary.Results = append(r.summary.Results, entry)
	}
	r.summary.Fixtures = len(r.summary.Results)
	r.summary.Unchecked = m.ObjectsUnchecked()
	r.summary.Objects = m.ObjectsJudged() - r.summary.Unchecked
}
