package rules

import "github.com/cuegate/cuegate/lint"

var xrdRules = []*lint.Rule{}
