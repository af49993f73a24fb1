// Package change holds the rules on what a change does to existing composites.
package change

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	changeIdentity,
	changeAPI,
	changeUnclassified,
	changeDefault,
	changeFrozen,
	changeStatus,
	changeRender,
	changeImmutable,
	changeDataLoss,
	changeStranded,
	changeReplacement,
	changeProtection,
	changeConnectionSecret,
	changeDeleted,
	changeName,
	changeStaleKey,
	changeKind,
	changePort,
	changeRemoved,
	changeLoosened,
	changeUnreviewed,
}
