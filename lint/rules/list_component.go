package rules

import "github.com/cuegate/cuegate/lint"

var componentRules = []*lint.Rule{}
