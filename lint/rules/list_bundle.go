package rules

import "github.com/cuegate/cuegate/lint"

var bundleRules = []*lint.Rule{
	bundleInvalid, bundleUnknownField, bundleClaimPath, bundleStdlib, bundlePlaceholder, bundleUnused, bundlePlans,
	bundleUnchecked, bundleStale, bundleExample,
}
