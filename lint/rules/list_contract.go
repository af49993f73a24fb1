package rules

import "github.com/cuegate/cuegate/lint"

var contractRules = []*lint.Rule{
	contractKeys, contractSpecBinding, contractReady, contractReadyMissing, contractStatus,
	contractSelector, contractPurity, contractObserved, contractReference, contractGuard,
}
