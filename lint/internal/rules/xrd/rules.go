// Package xrd holds the rules on the XRD and the CRD that Crossplane derives from it.
package xrd

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	contractAPI,
	contractAPIKey,
	contractReservedName,
	xrdSchema,
	xrdUndefined,
	xrdDrift,
	xrdDefault,
	xrdAttribute,
	xrdNames,
	xrdColumns,
	xrdInvalid,
	xrdIgnored,
	xrdGolden,
}
