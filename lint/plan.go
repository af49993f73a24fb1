package lint

import "github.com/cuegate/cuegate/internal/discover"

// plan is what a run has to do.
type plan struct {
	targets []discover.Target
	// removed holds the results for modules that only the base has.
	removed []result
}

func (c *checker) plan() (*plan, error) {
	targets, err := discover.Find(c.run.Options.Paths...)
	return &plan{targets: targets}, err
}

func (p *plan) close() {}
