// Package compose holds the rules on what Crossplane does with the objects of a render.
package compose

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	composeScope,
	composeNamespace,
	composeName,
	composeDuplicate,
	composeMetadata,
	composeDiscarded,
	composeSize,
	composeEmpty,
	composeRBAC,
	composeConflict,
	composePipeline,
}
