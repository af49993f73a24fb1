// Package library holds the rules on the module's copy of the CUE library.
package library

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	libraryEdited,
	libraryStale,
}
