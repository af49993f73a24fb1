// Package component holds the rules on what images need in order to start.
package component

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	componentContract,
	componentImage,
	componentCRD,
	componentOrder,
	componentProducer,
	componentKey,
	componentEnv,
	componentFlagMissing,
	componentFlagUnknown,
	componentUnchecked,
	componentLive,
}
