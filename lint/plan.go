package lint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/change"
	"github.com/cuegate/cuegate/internal/config"
	"github.com/cuegate/cuegate/internal/discover"
	"github.com/cuegate/cuegate/internal/memo"
	"github.com/cuegate/cuegate/internal/stage"
)

const ruleRemoved = "change/removed"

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
	if c.base, err = change.Open(c.run, c.guard()); err != nil {
		return nil, err
	}
	return &plan{targets: c.base.Targets, close: c.base.Close}, nil
}

// guard puts the base's modules under the watchdog, so that one that runs away costs only its review.
func (c *checker) guard() change.Guard {
	var watched memo.Map[string, context.Context]
	return func(dir string, work func()) error {
		ctx := watched.Get(dir, func() context.Context {
			ctx, stop := context.WithCancelCause(c.ctx)
			c.running.Store(dir, stop)
			return ctx
		})
		done := make(chan struct{})
		if ctx.Err() == nil {
			go func() { defer close(done); work() }()
		}
		select {
		case <-done:
		case <-ctx.Done():
		}
		return context.Cause(ctx)
	}
}

func (c *checker) review(m *stage.Module) *change.Review {
	if c.base == nil {
		return nil
	}
	return c.base.Review(m)
}

// removed returns the results for the modules that only the base has.
func (c *checker) removed() (results []result) {
	if c.base == nil {
		return nil
	}
	rule := slices.IndexFunc(c.rules, func(rule *Rule) bool { return rule.ID == ruleRemoved })
	for _, gone := range c.base.Removed() {
		r := result{summary: ModuleReport{Module: gone.Name, Dir: gone.Dir, Changes: &Changes{
			State: "removed", Bump: "major",
			API: []APIChange{{Path: gone.Kind, Description: "the API is removed", Breaking: true}},
		}}}
		severity := ""
		if settings, err := config.Find(gone.Dir); err == nil {
			severity = settings.Severity(ruleRemoved, gone.Place.File)
		}
		if rule >= 0 && severity != config.Off {
			f := Finding{
				Rule: ruleRemoved, Severity: cmp.Or(Severity(severity), c.rules[rule].Severity), Remedy: c.rules[rule].Remedy, Place: gone.Place, Module: gone.Name,
				Message: fmt.Sprintf("the module for %s is removed; uninstalling its XRD deletes every composite, and all that they compose", cmp.Or(gone.Kind, "this API")),
				// The line is the base's, whatever stands there now.
				Sensitive: true,
			}
			r.findings = []Finding{acknowledged(f, gone.Acknowledged)}
		}
		results = append(results, r)
	}
	return results
}

// acknowledged turns a finding into a notice, if there is a reason.
func acknowledged(f Finding, reason string) Finding {
	if reason != "" && f.Severity != Notice {
		f.Severity, f.Message = Notice, f.Message+" (acknowledged: "+reason+")"
	}
	return f
}
