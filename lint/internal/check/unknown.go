package check

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
)

// restsOnUnknown reports whether a finding on a render may be owed only to something that cannot be
// known offline, such as the work of a step that was not run. The render's gaps say what that is.
func restsOnUnknown(rule *Rule, r *simulate.Render, f lint.Finding) bool {
	if r.Result == nil || r.Result.Unknown == nil || f.Severity == lint.Notice {
		return false
	}
	if rule.Hooks.Relational && r.Result.IsPartial() {
		return true
	}
	path := fieldpath.Parse(f.Path)
	// No value makes a field known.
	if len(path) == 0 || f.Cause == string(apply.UnknownField) {
		return false
	}
	if f.Resource != "" {
		path = fieldpath.New("resources", f.Resource, "object").Join(path)
	}
	return r.Result.IsUnknown(path)
}
