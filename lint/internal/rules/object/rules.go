// Package object holds the rules on what the API server says of each object, and the CRDs that it needs for that.
package object

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	objectKind,
	objectInvalid,
	objectWarning,
	objectUnchecked,
	objectAssumed,
	crdsSource,
	crdsUnpinned,
}
