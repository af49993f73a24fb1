package rules

import (
	"context"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

// Check runs every rule on the modules that the options name.
// An error means that some check could not be made; the report, unless it is nil, holds the
// findings of the others.
//
// An evaluation cannot be cancelled. One that passes a limit is reported and left running,
// so a program should exit soon after a render/runaway finding.
func Check(ctx context.Context, options lint.Options) (*lint.Report, error) {
	defer source.Allow(options.AllowPaths...)()
	set := all()
	if options.ChangesOnly {
		set = check.Only(set, func(id string) bool { return slices.Contains(obstacles, id) || strings.HasPrefix(id, "change/") })
	}
	return check.Run(ctx, set, options)
}

// obstacles are the rules that say why two sides could not be compared. Those on the change run too, for its version.
var obstacles = []string{"module/load", "contract/api", "xrd/schema", "render/runaway"}

// List returns the modules that Check would check with the same options.
func List(ctx context.Context, options lint.Options) ([]lint.Entry, error) {
	return check.List(ctx, options)
}

// All describes every rule.
func All() []lint.Rule { return check.Describe(all()) }
