// Package reference holds the rules on references between the objects of a render.
package reference

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	referenceDangling,
	referenceKey,
	referencePort,
	referenceSelector,
}
