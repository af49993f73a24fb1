package rules

import "github.com/cuegate/cuegate/lint"

var changeRules = []*lint.Rule{}
