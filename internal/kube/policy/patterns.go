// Package policy judges objects by a platform's own rules: its lists of kinds and hosts, its
// Pod Security level, and its ValidatingAdmissionPolicies.
package policy

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/registry/imagecontract"
)

// MatchKind returns the index of the first pattern, Kind, Kind.group or *.group, that covers a kind, or -1.
func MatchKind(patterns []string, kind schema.GroupKind) int {
	return slices.IndexFunc(patterns, func(pattern string) bool {
		name, group, hasGroup := strings.Cut(pattern, ".")
		return (name == "*" || name == kind.Kind) && (!hasGroup || group == cmp.Or(kind.Group, "core"))
	})
}

// AllowsHost reports whether a pattern covers the host. A * stands for exactly one label.
func AllowsHost(patterns []string, host string) bool {
	label, parent, _ := strings.Cut(host, ".")
	return slices.Contains(patterns, host) || label != "" && slices.Contains(patterns, "*."+parent)
}

// Reservation returns the entry that covers a label's or an annotation's key: the key itself,
// or else the longest pattern. In a pattern, * stands for any text.
func Reservation(reserved map[string]string, key string) (pattern string, ok bool) {
	if _, ok := reserved[key]; ok {
		return key, true
	}
	for _, candidate := range slices.Sorted(maps.Keys(reserved)) {
		if imagecontract.Wildcard(candidate, key) && len(candidate) > len(pattern) {
			pattern, ok = candidate, true
		}
	}
	return pattern, ok
}
