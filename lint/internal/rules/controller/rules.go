// Package controller holds the rules on objects that the cluster accepts, and that another controller then fights over or cannot work with.
package controller

import (
	"github.com/cuegate/cuegate/internal/crossplane/managed"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

// Rules lists the family.
var Rules = []*check.Rule{
	controllerReplicas,
	controllerUtilization,
	controllerJob,
	controllerAggregation,
	controllerRollout,
	controllerEndpoints,
}

// isKeptUp reports whether what was rendered is applied again and again. A wrapper may only create its manifest.
func isKeptUp(o workload.Object) bool {
	return o.Source.Wrapped == nil || managed.PoliciesOf(o.Source.Body).Allow("Update")
}
