// Package policy holds the rules on a platform's own policy.
package policy

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	policyKind,
	policySecret,
	policyHost,
	policyMetadata,
	policyLimit,
	policyPodSecurity,
	policySource,
	policyAdmission,
}
