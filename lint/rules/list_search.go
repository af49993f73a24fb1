package rules

import "github.com/cuegate/cuegate/lint"

var searchRules = []*lint.Rule{searchIncomplete, searchDrift, searchWithdrawn, searchEarlyReady, searchNeverReady}
