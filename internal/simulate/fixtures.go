package simulate

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/simulate/fixture"
)

// Suite is a module's fixtures, run.
type Suite struct {
	// Cases holds those that were selected and reached, in name order.
	Cases []*Case
	// Total counts all, selected or not.
	Total int
	// Skipped are the examples that the Composition rejects, and need not take.
	Skipped []*Case
	// Strays look like fixtures but are not run.
	Strays []string
	// Err is why the fixtures could not be listed.
	Err error
}

// Case is one fixture, run.
type Case struct {
	Name, Path string
	// example is set where the case is an XR or a claim of the repository, and not a txtar file.
	example *fixture.Case
	// Outcome is nil where Err says why the fixture could not be read or written.
	Outcome         *fixture.Outcome
	Err             error
	Seeded, Updated bool
}

// Passed reports whether the fixture's expectations hold.
func (c *Case) Passed() bool { return c.Outcome != nil && c.Outcome.Passed() }

func (m *Module) runFixtures() *Suite {
	if m.Renderer == nil {
		return &Suite{}
	}
	options := m.Run.Options
	paths, strays, err := fixture.Discover(m.Dir)
	if m.SkipsFixtures {
		paths, strays = nil, nil
	}
	var cases []*Case
	for _, path := range slices.DeleteFunc(paths, m.isNeighbours) {
		cases = append(cases, &Case{Name: fixture.Name(path), Path: path})
	}
	for _, example := range m.exampleCases() {
		if slices.ContainsFunc(cases, func(c *Case) bool { return c.Name == example.Name }) {
			example.Name += " (example)"
		}
		cases = append(cases, &Case{Name: example.Name, Path: example.Path, example: example})
	}
	suite := &Suite{Total: len(cases), Strays: strays, Err: err}
	selected := regexp.MustCompile(options.Run) // the options were validated
	cases = slices.DeleteFunc(cases, func(c *Case) bool { return !selected.MatchString(c.Name) })
	for _, c := range m.runCases(cases) {
		if m.isRightlyRejected(c) {
			suite.Total--
			suite.Skipped = append(suite.Skipped, c)
		} else {
			suite.Cases = append(suite.Cases, c)
		}
	}
	return suite
}

// runCases returns the cases that were reached.
func (m *Module) runCases(cases []*Case) []*Case {
	if m.Run.Options.FailFast {
		for i, c := range cases {
			m.runFixture(c)
			if !c.Passed() && !m.isRightlyRejected(c) {
				return cases[:i+1]
			}
		}
		return cases
	}
	reached := make([]*Case, len(cases))
	m.Run.Parallel(len(cases), func(i int) { reached[i] = m.runFixture(cases[i]) })
	return slices.DeleteFunc(reached, func(c *Case) bool { return c == nil })
}

func (m *Module) runFixture(c *Case) *Case {
	m.attempt(c)
	options := m.Run.Options
	if c.Outcome == nil || c.example != nil || !options.FixturesOnly || !options.Seed {
		return c
	}
	c.Seeded, c.Updated, c.Err = c.Outcome.WriteGoldens(options.Update)
	if c.Err != nil {
		c.Outcome = nil
	} else if c.Seeded || c.Updated {
		m.attempt(c)
	}
	return c
}

func (m *Module) attempt(c *Case) {
	if err := m.Guarded(fmt.Sprintf("fixture %q", c.Name), c.Name, source.Line(c.Path, 1), func() { m.readAndRun(c) }); err != nil {
		c.Err = err
	}
}

func (m *Module) readAndRun(c *Case) {
	c.Outcome = nil
	read := c.example
	if read == nil {
		read, c.Err = fixture.Read(c.Path)
		if c.Err != nil {
			return
		}
	}
	c.Outcome = read.Run(m.Renderer, m.InputGate())
	for _, spec := range append(read.EditedSpecs(), read.Spec()) {
		m.HideSpec(spec)
	}
	for _, render := range c.Outcome.Renders {
		m.collectSecrets(Origin{}, render.Input, c.Outcome.Cluster, render.Result)
	}
}

// fixtureRenders adds to each fixture the first call of the function for a new composite.
func (m *Module) fixtureRenders() []*Render {
	cases := m.Fixtures().Cases
	byCase := make([][]*Render, len(cases))
	m.Run.Parallel(len(cases), func(i int) {
		c := cases[i]
		if c.Outcome == nil || c.Outcome.Case.ExpectsError() || len(c.Outcome.Renders) == 0 {
			return
		}
		covered := m.Run.Options.FixturesOnly
		for _, r := range c.Outcome.Renders {
			origin := Origin{Fixture: c.Name, File: c.Path, Step: r.Step}
			// With objects to deliver and none delivered, it was the first of two calls that failed.
			origin.FirstPass = len(r.Input.Observed) == 0 && len(r.Input.Required) == 0 && r.Err != nil && len(c.Outcome.Cluster) > 0
			byCase[i] = append(byCase[i], m.newRender(origin, r.Input, c.Outcome.Cluster, r.Result, r.Err))
			covered = covered || len(r.Input.Observed) == 0 && len(r.Input.Required) == 0
		}
		if !covered {
			first := c.Outcome.Renders[0].Input
			first.Observed, first.Connections, first.Required = nil, nil, nil
			byCase[i] = append(byCase[i], m.Render(Origin{Fixture: c.Name, File: c.Path, FirstPass: true}, first))
		}
		if !m.Run.Options.FixturesOnly {
			for _, r := range byCase[i] {
				r.Objects()
			}
		}
	})
	return slices.Concat(byCase...)
}
