package rules

import "github.com/cuegate/cuegate/lint"

var policyRules = []*lint.Rule{
	policyKind, policySecret, policyHost, policyMetadata, policyLimit, policyPodSecurity, policySource, policyAdmission,
}
