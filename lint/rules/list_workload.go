package rules

import "github.com/cuegate/cuegate/lint"

var workloadRules = []*lint.Rule{
	networkWidened, networkTypes, networkCilium, networkBlocked,
	referenceDangling, referenceKey, referencePort, referenceSelector,
	secretOwners, secretKeyTwice,
	workloadNullLabel, workloadVolume, workloadClaim, workloadBudget, workloadName,
}
