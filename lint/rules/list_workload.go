package rules

import "github.com/cuegate/cuegate/lint"

var workloadRules = []*lint.Rule{}
