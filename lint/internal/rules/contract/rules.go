// Package contract holds the rules on the module contract.
package contract

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	contractKeys,
	contractSpecBinding,
	contractReady,
	contractReadyMissing,
	contractStatus,
	contractSelector,
	contractPurity,
	contractObserved,
	contractObservedPath,
	contractObservedType,
	contractReference,
	contractGuard,
	contractSwallowed,
	contractEnvironment,
	contractAssumed,
	contractConnectionSource,
	contractConnectionExposed,
}
