package check

import (
	"context"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/lint"
)

// List returns what Run would check with the same options.
func List(ctx context.Context, options lint.Options) ([]lint.Entry, error) {
	defer source.Allow(options.AllowPaths...)()
	if !options.Changed {
		options.Base = ""
	}
	plan, err := newPlan(ctx, options)
	if err != nil {
		return nil, err
	}
	defer plan.close()
	entries := make([]lint.Entry, len(plan.targets))
	for i, target := range plan.targets {
		entries[i].Dir = relative(plan.setting.Root, target.Dir)
		switch target.Format {
		case discover.CUEModule:
			entries[i].Module = discover.ModulePath(target.Dir)
		case discover.Bundle:
			entries[i].Bundle = relative(plan.setting.Root, target.File)
		case discover.Composition:
			entries[i].Module, entries[i].File = target.Object, relative(plan.setting.Root, target.File)
		}
	}
	return entries, nil
}
