package check

import (
	"context"

	"github.com/cuegate/cuegate/internal/discover"
	"github.com/cuegate/cuegate/internal/stage"
)

// Entry is a module or a bundle. Its paths are relative to the git root.
type Entry struct {
	Dir string `json:"dir"`
	// Module is the CUE module's path. It is "" for a bundle, and where module.cue cannot be read.
	Module string `json:"module"`
	// Bundle is a ServiceBundle's file.
	Bundle string `json:"bundle,omitempty"`
}

// List returns what Run would check with the same options.
func List(ctx context.Context, options stage.Options) ([]Entry, error) {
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
	entries := make([]Entry, len(plan.targets))
	for i, target := range plan.targets {
		if entries[i].Dir = c.relative(target.Dir); target.Bundle == "" {
			entries[i].Module = discover.ModulePath(target.Dir)
		} else {
			entries[i].Bundle = c.relative(target.Bundle)
		}
	}
	return entries, nil
}
