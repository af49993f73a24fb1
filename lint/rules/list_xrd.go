package rules

import "github.com/cuegate/cuegate/lint"

var xrdRules = []*lint.Rule{
	contractAPI, contractAPIKey, contractReservedName, xrdSchema, xrdDrift, xrdAttribute, xrdNames, xrdColumns, xrdInvalid, xrdGolden,
}
