package rules

import "github.com/cuegate/cuegate/lint"

var objectRules = []*lint.Rule{
	objectKind, objectInvalid, objectWarning, objectUnchecked, crdsSource, crdsUnpinned,
	kindsDeclaration, kindsVersion, kindsUndeclared,
	composeScope, composeNamespace, composeName, composeDuplicate, composeMetadata, composeDiscarded,
	composeSize, composeEmpty, composeRBAC, composeConflict, composePipeline,
}
