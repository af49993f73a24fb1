// Package finding builds the findings that rules of several families, and the search, have in common.
package finding

import (
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/renderer/composition"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
)

// About returns a finding on a field of an object, for the rule to complete and report.
// One line that many objects or inputs fail on is one cause.
func About(o *simulate.Object, path fieldpath.Path, format string, args ...any) lint.Finding {
	within := o.InResource(path)
	return lint.Finding{
		Place: o.Place(path), Resource: o.Key, Path: within.String(), Fixture: o.Render.Fixture,
		Message: o.String() + ": " + fmt.Sprintf(format, args...),
		Cause:   format, Sensitive: secrets.Covers(o.Body, path),
		Absent: composition.OutcomeOf(o.Render.Result).Absent(fieldpath.New("resources", o.Key, "object").Join(within)),
	}
}

// maxPerObject bounds a rule's findings on one object, since each takes a search for its line.
const maxPerObject = 20

// FirstFew cuts a list of an object's faults to as many as are reported.
func FirstFew[T any](all []T) []T { return all[:min(len(all), maxPerObject)] }

// SameReason is the message of a related place whose own finding was merged into another.
const SameReason = "this line fails for the same reason"

// AddRelated returns a finding's related places with one more, unless the finding has that place or enough already.
func AddRelated(f lint.Finding, at lint.Place, message string) []lint.Related {
	isThere := func(other lint.Related) bool { return other.Place == at }
	if at == f.Place || len(f.Related) >= maxPerObject || slices.ContainsFunc(f.Related, isThere) {
		return f.Related
	}
	return append(f.Related, lint.Related{Place: at, Message: message})
}
