package check

import (
	"errors"

	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/lint/internal/review"
)

// plan is what a run has to do.
type plan struct {
	targets []discover.Target
	close   func()
}

func (c *checker) plan() (*plan, error) {
	options := c.run.Options
	if options.Changed && options.Base == "" {
		return nil, errors.New("there is no base revision to tell the changed modules by")
	}
	if options.Base == "" && options.BaseDir == "" {
		targets, err := discover.Find(options.Paths...)
		return &plan{targets: targets, close: func() {}}, err
	}
	var err error
	if c.base, err = review.Open(c.run, c.guard()); err != nil {
		return nil, err
	}
	return &plan{targets: c.base.Targets, close: c.base.Close}, nil
}
