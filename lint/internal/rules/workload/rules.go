// Package workload holds the rules on workloads that are accepted and cannot run.
package workload

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	workloadPods,
	workloadHelmValues,
	workloadNullLabel,
	workloadVolume,
	workloadClaim,
	workloadBudget,
	workloadName,
}
