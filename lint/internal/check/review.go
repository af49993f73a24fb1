package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/review"
)

const ruleRemoved = "change/removed"

func (c *checker) review(m *simulate.Module) *review.Review {
	if c.base == nil {
		return nil
	}
	return c.base.Review(m)
}

// removed returns the results for the modules that only the base has.
func (c *checker) removed(pairs []review.Pair) (results []result) {
	rule := slices.IndexFunc(c.rules, func(rule *Rule) bool { return rule.ID == ruleRemoved })
	for _, gone := range c.base.Removed(pairs) {
		r := result{summary: lint.ModuleReport{Module: gone.Name, Dir: gone.Dir, Changes: &lint.Changes{
			State: "removed", Bump: "major",
			API: []lint.APIChange{{Path: gone.Kind, Description: "the API is removed", Breaking: true}},
		}}}
		severity := c.removalSeverity(gone)
		if rule >= 0 && !c.run.Options.ChangesOnly && severity != config.Off {
			f := lint.Finding{
				Rule: ruleRemoved, Severity: cmp.Or(lint.Severity(severity), c.rules[rule].Severity), Remedy: c.rules[rule].Remedy, Place: gone.Place, Module: gone.Name,
				Message: fmt.Sprintf("the module for %s is removed; uninstalling its XRD deletes every composite, and all that they compose", cmp.Or(gone.Kind, "this API")),
				// The line is the base's, whatever stands there now.
				Sensitive: true,
			}
			r.findings = []lint.Finding{acknowledged(f, gone.Acknowledged)}
		}
		results = append(results, c.finish(r, &secrets.Set{}))
	}
	return results
}

// removalSeverity returns the stricter of what the two sides configure for a removed module, or "".
func (c *checker) removalSeverity(gone review.Removal) string {
	severity := ""
	if settings, err := config.Find(gone.Dir); err == nil {
		severity = settings.Severity(ruleRemoved, gone.Place.File)
	}
	if settings := c.base.ConfigAt(gone.Dir); settings != nil {
		was := settings.Severity(ruleRemoved, gone.Place.File)
		if weight(was, lint.Warning) > weight(severity, lint.Warning) {
			return was
		}
	}
	return severity
}

// acknowledged turns a finding into a notice, if there is a reason.
func acknowledged(f lint.Finding, reason string) lint.Finding {
	if reason != "" && f.Severity != lint.Notice {
		f.Severity, f.Message = lint.Notice, f.Message+" (acknowledged: "+reason+")"
	}
	return f
}
