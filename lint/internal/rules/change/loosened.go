package change

import (
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

// The checker itself reports under this rule, since it compares the settings that all rules run with.
var changeLoosened = &check.Rule{
	ID: "change/loosened", Severity: lint.Warning,
	Summary: "A change loosens the settings that it is checked by",
	Doc: "A lower severity or search depth, an exclude, a weaker policy and a new ignore comment take effect once they are in the base. " +
		"Until then the base's settings apply too, and so do its CRDs and admission policies, whose changes are notices.",
	Remedy: "undo it, or accept it with the breaking-change label or --accept-breaking",
}
