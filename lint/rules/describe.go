package rules

import (
	_ "embed"
	"encoding/json"

	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

// examples is written by `make docs`, from testdata/examples.
//
//go:embed examples.json
var examples []byte

// All describes every rule.
func All() []lint.Rule {
	var byRule map[string]*lint.Example
	_ = json.Unmarshal(examples, &byRule) // a test compares it with what it writes
	described := check.Describe(all())
	for i, rule := range described {
		described[i].Example = byRule[rule.ID]
	}
	return described
}
