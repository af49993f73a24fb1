package rules

import "github.com/cuegate/cuegate/lint"

var changeRules = []*lint.Rule{
	changeIdentity, changeAPI, changeUnclassified, changeDefault, changeFrozen, changeStatus,
	changeRender, changeImmutable, changeDataLoss, changeDeleted, changeName, changeKind, changeRemoved, changeUnreviewed,
}
