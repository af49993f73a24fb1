package check

import (
	"cmp"
	"fmt"

	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/review"
)

const ruleRemoved = "change/removed"

// removed returns the results for the modules that only the base has.
func (c *checker) removed(pairs []review.Pair) []result {
	rule := byID(c.rules, ruleRemoved)
	var results []result
	for _, gone := range c.base.Removed(pairs) {
		change, message, remedy := describeRemoval(gone)
		r := result{summary: lint.ModuleReport{Module: gone.Name, Dir: gone.Dir, Changes: &lint.Changes{
			State: "removed", Bump: "major",
			API: []lint.APIChange{{Path: gone.Kind, Description: change, Breaking: true}},
		}}}
		severity := lint.Severity(c.removalSeverity(gone))
		if gone.Hidden {
			severity = lint.Error
		}
		if rule != nil && !c.run.Options.ChangesOnly && severity != config.Off {
			f := lint.Finding{
				Rule: ruleRemoved, Severity: cmp.Or(severity, rule.Severity), Place: gone.Place, Module: gone.Name,
				Message: message, Remedy: cmp.Or(remedy, rule.Remedy),
				// The line is the base's, whatever stands there now.
				Sensitive: true,
			}
			r.findings = []lint.Finding{acknowledged(f, gone.Acknowledged)}
		}
		results = append(results, c.finish(r, &secrets.Set{}))
	}
	return results
}

// describeRemoval words the change, the finding, and a remedy if the rule's own does not fit.
func describeRemoval(gone review.Removal) (change, message, remedy string) {
	if gone.Hidden {
		change = fmt.Sprintf("the Composition %q is no longer checked", gone.Name)
		message = change + ", so changes to its XRs are not reviewed; it is now templated, a kustomize patch, run by cuefn, excluded, or in a folder that is skipped"
		return change, message, "undo that, or accept it with the breaking-change label or --accept-breaking"
	}
	if gone.OnlyComposition {
		message = fmt.Sprintf("the Composition %q is removed or renamed; each %s that uses it keeps the name in its compositionRef, and is no longer reconciled", gone.Name, gone.Kind)
		return fmt.Sprintf("the Composition %q is removed", gone.Name), message, "keep it until the XRs that use it have been moved to another"
	}
	message = fmt.Sprintf("the API for %s is removed; uninstalling its XRD deletes every XR, and all that they compose", cmp.Or(gone.Kind, gone.Name, "this module"))
	return "the API is removed", message, ""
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
