package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

// Loosening is a setting that lets more pass than it did.
type Loosening struct {
	// Place is in the new configuration or, where that has no such file, in the old one.
	Place source.Place
	// Description completes "this change ...".
	Description string
}

// Loosenings compares two forms of the configuration of one module. It leaves out severities and
// excludes, which depend on the rules and on the module's files.
func Loosenings(old, updated *Config) []Loosening {
	var found []Loosening
	add := func(path fieldpath.Path, format string, args ...any) {
		found = append(found, Loosening{Place: updated.Place(path).Or(old.Place(path)), Description: fmt.Sprintf(format, args...)})
	}
	gains := func(was, is []string, keys ...string) {
		if items := missing(is, was); len(items) > 0 {
			add(fieldpath.New(keys...), "adds %s to %s", strings.Join(items, ", "), fieldpath.New(keys...))
		}
	}
	loses := func(was, is []string, keys ...string) {
		if items := missing(was, is); len(items) > 0 {
			add(fieldpath.New(keys...), "takes %s out of %s", strings.Join(items, ", "), fieldpath.New(keys...))
		}
	}

	depths := []string{"none", "default", "deep"}
	wasDepth := cmp.Or(old.Search, "default")
	depth := cmp.Or(updated.Search, "default")
	if slices.Index(depths, depth) < slices.Index(depths, wasDepth) {
		add(fieldpath.New("search"), "lowers the search from %s to %s", wasDepth, depth)
	}
	gains(old.RBAC.Granted, updated.RBAC.Granted, "rbac", "granted")
	gains(old.Changes.HarmlessKinds, updated.Changes.HarmlessKinds, "changes", "harmlessKinds")
	gains(old.Publish.AllowFiles, updated.Publish.AllowFiles, "publish", "allowFiles")
	loses(old.CRDs.Paths, updated.CRDs.Paths, "crds", "paths")
	loses(old.CRDs.Packages, updated.CRDs.Packages, "crds", "packages")
	loses(old.Functions.Images, updated.Functions.Images, "functions", "images")
	loses(old.Contracts.Images, updated.Contracts.Images, "contracts", "images")
	for _, kind := range slices.Sorted(maps.Keys(old.Changes.ReplaceOn)) {
		loses(old.Changes.ReplaceOn[kind], updated.Changes.ReplaceOn[kind], "changes", "replaceOn", kind)
	}
	for _, layer := range old.Layers() {
		for _, setting := range policySettings {
			kept := slices.ContainsFunc(updated.Layers(), func(now *Config) bool { return setting.keeps(layer.Policy, now.Policy) })
			if !kept {
				path := fieldpath.New("policy", setting.key)
				found = append(found, Loosening{Place: updated.Place(path).Or(layer.Place(path)), Description: "loosens " + path.String()})
			}
		}
	}
	return found
}

// policySettings says of each key of Policy whether a new value asks at least as much as an old one.
var policySettings = []struct {
	key   string
	keeps func(old, now Policy) bool
}{
	{"allowedKinds", func(old, now Policy) bool { return allowsNoMore(old.AllowedKinds, now.AllowedKinds) }},
	{"forbiddenKinds", func(old, now Policy) bool { return len(missing(old.ForbiddenKinds, now.ForbiddenKinds)) == 0 }},
	{"forbidClusterScoped", func(old, now Policy) bool { return now.ForbidClusterScoped || !old.ForbidClusterScoped }},
	{"forbidSecretValues", func(old, now Policy) bool { return now.ForbidSecretValues || !old.ForbidSecretValues }},
	{"allowedHosts", func(old, now Policy) bool { return allowsNoMore(old.AllowedHosts, now.AllowedHosts) }},
	{"reservedLabels", func(old, now Policy) bool { return reservesAll(old.ReservedLabels, now.ReservedLabels) }},
	{"reservedAnnotations", func(old, now Policy) bool { return reservesAll(old.ReservedAnnotations, now.ReservedAnnotations) }},
	{"maxReplicas", func(old, now Policy) bool {
		return old.MaxReplicas == nil || now.MaxReplicas != nil && *now.MaxReplicas <= *old.MaxReplicas
	}},
	{"maxStorage", func(old, now Policy) bool {
		if old.MaxStorage == "" || now.MaxStorage == "" {
			return old.MaxStorage == ""
		}
		most := resource.MustParse(old.MaxStorage) // both were validated
		return most.Cmp(resource.MustParse(now.MaxStorage)) >= 0
	}},
	{"podSecurity", func(old, now Policy) bool {
		levels := []string{"baseline", "restricted"}
		return slices.Index(levels, now.PodSecurity) >= slices.Index(levels, old.PodSecurity)
	}},
	{"admission", func(old, now Policy) bool {
		if len(old.Admission.Paths) == 0 {
			return true
		}
		sameCluster := old.Admission.ServiceAccount == now.Admission.ServiceAccount && maps.Equal(old.Admission.NamespaceLabels, now.Admission.NamespaceLabels)
		return sameCluster && len(missing(old.Admission.Paths, now.Admission.Paths)) == 0
	}},
}

// missing returns the items that others lacks.
func missing(items, others []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(others, item) })
}

// allowsNoMore compares two lists of what is allowed. An empty one allows everything.
func allowsNoMore(old, now []string) bool {
	return len(old) == 0 || len(now) > 0 && len(missing(now, old)) == 0
}

func reservesAll(old, now map[string]string) bool {
	for key, value := range old {
		allowed, reserved := now[key]
		if !reserved || allowed != value && allowed != "" {
			return false
		}
	}
	return true
}
