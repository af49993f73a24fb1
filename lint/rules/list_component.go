package rules

import "github.com/cuegate/cuegate/lint"

var componentRules = []*lint.Rule{
	componentContract, componentImage, componentCRD, componentOrder, componentProducer, componentKey,
	componentEnv, componentFlagMissing, componentFlagUnknown, componentUnchecked, componentLive,
}
