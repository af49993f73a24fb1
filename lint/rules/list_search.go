package rules

import "github.com/cuegate/cuegate/lint"

var searchRules = []*lint.Rule{}
