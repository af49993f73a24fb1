package compose

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/contract"
)

// OwnScope returns the scope of one of Crossplane's own kinds, whose CRDs few modules keep, or "".
func OwnScope(kind schema.GroupKind) string {
	switch kind.Group {
	case "protection.crossplane.io":
		return map[string]string{"Usage": contract.ScopeNamespaced, "ClusterUsage": contract.ScopeCluster}[kind.Kind]
	case "apiextensions.crossplane.io", "ops.crossplane.io", "pkg.crossplane.io":
		return contract.ScopeCluster
	}
	return ""
}
