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
	// Strays look like fixtures but are not run.
	Strays []string
	// Err is why the fixtures could not be listed.
	Err error
}

// Case is one fixture, run.
type Case struct {
	Name, Path string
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
	suite := &Suite{Total: len(paths), Strays: strays, Err: err}
	selected := regexp.MustCompile(options.Run) // the options were validated
	paths = slices.DeleteFunc(paths, func(path string) bool { return !selected.MatchString(fixture.Name(path)) })
	if options.FailFast {
		for _, path := range paths {
			c := m.runFixture(path)
			if suite.Cases = append(suite.Cases, c); !c.Passed() {
				break
			}
		}
		return suite
	}
	cases := make([]*Case, len(paths))
	m.Run.Parallel(len(paths), func(i int) { cases[i] = m.runFixture(paths[i]) })
	suite.Cases = slices.DeleteFunc(cases, func(c *Case) bool { return c == nil })
	return suite
}

func (m *Module) runFixture(path string) *Case {
	c := &Case{Name: fixture.Name(path), Path: path}
	m.attempt(c)
	options := m.Run.Options
	if c.Outcome == nil || !options.FixturesOnly || !options.Seed {
		return c
	}
	if c.Seeded, c.Updated, c.Err = c.Outcome.WriteGoldens(options.Update); c.Err != nil {
		c.Outcome = nil
	} else if c.Seeded || c.Updated {
		m.attempt(c)
	}
	return c
}

func (m *Module) attempt(c *Case) {
	defer m.Watch(fmt.Sprintf("fixture %q", c.Name), c.Name, source.Line(c.Path, 1)).Done()
	read, err := fixture.Read(c.Path)
	if c.Outcome, c.Err = nil, err; err != nil {
		return
	}
	c.Outcome = read.Run(m.Renderer, m.InputGate())
	if !c.Outcome.Passed() && !slices.ContainsFunc(c.Outcome.Renders, func(r fixture.Render) bool { return r.Result != nil }) {
		m.HideSpec(read.Spec())
	}
	for _, render := range c.Outcome.Renders {
		m.collectSecrets(render.Input, c.Outcome.Cluster, render.Result)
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
			first.Observed, first.Required = nil, nil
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
