// Package bundle holds the rules on ServiceBundles.
package bundle

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	bundleInvalid,
	bundleUnknownField,
	bundleClaimPath,
	bundleStdlib,
	bundlePlaceholder,
	bundleUnused,
	bundlePlans,
	bundleUnchecked,
	bundleStale,
	bundleExample,
}
