package rules

import "github.com/cuegate/cuegate/lint"

var bundleRules = []*lint.Rule{}
