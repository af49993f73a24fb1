package rules

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/check"
	"github.com/cuegate/cuegate/internal/stage"
	"github.com/cuegate/cuegate/lint"
)

// Check runs every rule on the modules that the options name, and writes no file but to the cache.
// An error means that some check could not be made; the report, unless it is nil, holds the
// findings of the others.
//
// An evaluation cannot be cancelled. One that passes a limit is reported and left running,
// so a program should exit soon after a render/runaway finding.
func Check(ctx context.Context, o lint.Options) (*lint.Report, error) {
	if depths := []string{"", stage.SearchNone, stage.SearchDefault, stage.SearchDeep}; !slices.Contains(depths, o.Search) {
		return nil, fmt.Errorf("the search is %q, but must be one of %s", o.Search, strings.Join(depths[1:], ", "))
	}
	return check.Run(ctx, Set(), stage.Options{
		Paths: o.Paths, Kubernetes: o.Kubernetes, Search: o.Search, FixturesOnly: o.FixturesOnly,
		Base: o.Base, Changed: o.Changed, AcceptBreaking: o.AcceptBreaking,
		Live: o.Live, CacheDir: o.CacheDir, Offline: o.Offline, Refresh: o.Refresh,
		Timeout: o.Timeout, MaxMemory: o.MaxMemory,
	})
}

// All describes every rule.
func All() []lint.Rule { return check.Describe(Set()) }
