// Package render holds the rules on renders that fail.
package render

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	renderFailed,
}
