// Package managed holds the rules on what a provider does with a managed resource that the API server accepts.
package managed

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	managedSelector,
	managedSharedSelector,
	managedReference,
	managedParent,
	managedProviderConfig,
	managedExternalName,
	managedPolicies,
	managedJSON,
}
