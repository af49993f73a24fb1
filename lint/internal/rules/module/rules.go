// Package module holds the rules on an API that does not load or is not formatted, and the driver's own findings.
package module

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	moduleLoad,
	moduleFormat,
	moduleVet,
	moduleLeftOut,
	moduleIgnored,
	configInvalid,
	ignoreInvalid,
	renderRunaway,
}
