package rules

import "github.com/cuegate/cuegate/lint"

var policyRules = []*lint.Rule{}
