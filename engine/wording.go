package engine

import (
	"slices"
	"strings"

	cueerrors "cuelang.org/go/cue/errors"
)

// preambles are the ways in which cuefn introduces a failure. An error.txt may quote them.
var preambles = map[Stage][]string{
	StageLoad:         {`cannot load module "."`},
	StageInput:        {"inputs do not satisfy module #Spec"},
	StageRequirements: {"`requirements` did not fully evaluate", "cannot decode `requirements`"},
	StageResources:    {"module has no usable `out.resources` field", "`resources` did not fully evaluate", "cannot decode `resources`"},
	StageStatus:       {"`status` did not fully evaluate", "cannot decode `status`"},
}

const opening = `cannot render module ".": `

// wording returns a failure as cuefn and CUE word it, values included.
func wording(stage Stage, cause error) string {
	leaves := cueerrors.Errors(cause)
	var lines []string
	for _, preamble := range preambles[stage] {
		lines = append(lines, opening+preamble+": "+summary(leaves))
	}
	for _, leaf := range leaves {
		lines = append(lines, leaf.Error())
	}
	return strings.Join(lines, "\n")
}

// summary joins errors as cuefn does: with no heading for a disjunction, and with no conflict
// at a path where a bound or a validator has spoken.
func summary(leaves []cueerrors.Error) string {
	path := func(e cueerrors.Error) string { return strings.Join(e.Path(), ".") }
	invalid := map[string]bool{}
	for _, leaf := range leaves {
		invalid[path(leaf)] = invalid[path(leaf)] || strings.Contains(leaf.Error(), "invalid value")
	}
	var kept []string
	for _, leaf := range leaves {
		if text := leaf.Error(); !isDisjunction(leaf) && (!invalid[path(leaf)] || !strings.Contains(text, "conflicting values")) {
			kept = append(kept, text)
		}
	}
	return strings.Join(slices.Compact(kept), "; ")
}
