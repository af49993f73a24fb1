package check

import (
	"context"

	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/lint"
)

// List returns what Run would check with the same options.
func List(ctx context.Context, options lint.Options) ([]lint.Entry, error) {
	if !options.Changed {
		options.Base = ""
	}
	c, stop, err := start(ctx, Set{}, options)
	if err != nil {
		return nil, err
	}
	defer stop()
	plan, err := c.plan()
	if err != nil {
		return nil, err
	}
	defer plan.close()
	entries := make([]lint.Entry, len(plan.targets))
	for i, target := range plan.targets {
		entries[i].Dir = c.relative(target.Dir)
		switch target.Format {
		case discover.CUEModule:
			entries[i].Module = discover.ModulePath(target.Dir)
		case discover.Bundle:
			entries[i].Bundle = c.relative(target.File)
		case discover.Composition:
			entries[i].Module, entries[i].File = target.Object, c.relative(target.File)
		}
	}
	return entries, nil
}
