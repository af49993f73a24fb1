// Package kinds holds the rules on the kinds that a module declares.
package kinds

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	kindsDeclaration,
	kindsVersion,
	kindsUndeclared,
	liveKinds,
}
