package rules

import "github.com/cuegate/cuegate/lint"

var liveRules = []*lint.Rule{}
