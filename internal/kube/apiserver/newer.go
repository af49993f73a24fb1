package apiserver

import (
	"fmt"

	"github.com/cuegate/cuegate/internal/kube/kubeversion"
)

//go:generate go -C ../../../e2e run ./newfields ../internal/kube/apiserver/newfields.go

// newerField refuses a field that the linked types have and the target's server has not.
// Emulation switches feature gates, but leaves the types as they are.
func newerField(typeName, field string) string {
	if since := fieldSince(typeName, field); since > 0 && since > kubeversion.Use() {
		return fmt.Sprintf("unknown field in Kubernetes %s: it came in 1.%d", kubeversion.String(), since)
	}
	return ""
}
