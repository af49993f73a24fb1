package stage

import (
	"strings"

	"github.com/cuegate/cuegate/internal/discover"
)

// KindOf returns the kind of a module's composites, or "". The module is loaded only if #API
// does not spell the kind out.
func (r *Run) KindOf(target discover.Target) string {
	if target.Bundle == "" {
		for _, block := range apiBlock.FindAll(discover.Text(target.Dir), -1) {
			if field := literalKind.Find(block); field != nil {
				return strings.Split(string(field), `"`)[1]
			}
		}
	}
	if m := r.Module(target); m.XRD != nil {
		return m.XRD.API.Kind
	}
	return ""
}
