// Package dependency holds the rules on the packages that a module's #Requires declares.
package dependency

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	dependencyInvalid,
	dependencyMissing,
}
