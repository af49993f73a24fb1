package rules

import "github.com/cuegate/cuegate/lint"

var moduleRules = []*lint.Rule{
	moduleLoad, moduleFormat, moduleVet, configInvalid, ignoreInvalid, renderRunaway, renderFailed,
}
