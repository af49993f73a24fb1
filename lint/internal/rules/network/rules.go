// Package network holds the rules on network policies.
package network

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	networkWidened,
	networkTypes,
	networkCilium,
	networkBlocked,
}
