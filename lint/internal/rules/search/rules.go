// Package search holds the rules on what only generated inputs show.
package search

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	searchIncomplete,
	searchUnreached,
	searchDrift,
	searchWithdrawn,
	searchEarlyReady,
	searchNeverReady,
}
