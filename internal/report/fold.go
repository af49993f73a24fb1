package report

import "github.com/cuegate/cuegate/lint"

const (
	// minFolded is how many findings of one rule make one entry.
	minFolded = 5
	// maxListed is how many of an entry's other findings are named, where they do not fail the check.
	maxListed = 10
)

// entry is a finding that is shown in full, and the others of its rule that get a line each.
type entry struct {
	lint.Finding
	others []lint.Finding
}

// fold keeps the findings' order. An entry stands where its first finding did.
func (opts Options) fold(findings []lint.Finding) []entry {
	type kind struct {
		rule     string
		severity lint.Severity
		existing bool
	}
	byKind := map[kind][]lint.Finding{}
	for _, f := range findings {
		k := kind{f.Rule, f.Severity, f.Existing}
		byKind[k] = append(byKind[k], f)
	}
	var entries []entry
	shown := map[kind]bool{}
	for _, f := range findings {
		k := kind{f.Rule, f.Severity, f.Existing}
		switch {
		case opts.Unfolded || len(byKind[k]) < minFolded:
			entries = append(entries, entry{Finding: f})
		case !shown[k]:
			shown[k] = true
			entries = append(entries, entry{Finding: f, others: byKind[k][1:]})
		}
	}
	return entries
}
