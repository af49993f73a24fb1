package search

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint"
)

// maxLooseFields is how many fields that admit too much get a finding of their own.
const maxLooseFields = 3

// foldLoose keeps the warnings about unconstrained fields few. XRDs in YAML constrain little, so
// each field is reported once, and past the first few they share one finding.
func foldLoose(definition *xrd.Definition, all []*Found) []*Found {
	var kept, first []*Found
	for _, found := range all {
		if found.loose == nil || found.Severity != lint.Warning {
			kept = append(kept, found)
			continue
		}
		i := slices.IndexFunc(first, func(other *Found) bool { return outermost(other.loose) == outermost(found.loose) })
		if i < 0 {
			first = append(first, found)
		} else {
			first[i].Related = append(first[i].Related, lint.Related{Place: found.Place, Message: "another value of the field breaks this line"})
		}
	}
	if len(first) <= maxLooseFields+1 {
		return append(kept, first...)
	}
	// Text that cannot be a name or a label is the commonest and the least surprising.
	slices.SortStableFunc(first, func(a, b *Found) int { return cmp.Compare(surprise(b), surprise(a)) })
	rest := first[maxLooseFields:]
	var names []string
	for _, found := range rest[1:] {
		names = append(names, outermost(found.loose).String())
		rest[0].Related = append(rest[0].Related, lint.Related{Place: definition.Place(found.loose.Path), Message: found.loose.String() + " allows a value that breaks " + placeName(found.Place)})
	}
	const maxNamed = 5
	rest[0].Message += "; the XRD also allows values that fail for " + strings.Join(names[:min(maxNamed, len(names))], ", ")
	if len(names) > maxNamed {
		rest[0].Message += fmt.Sprintf(" and %d more fields", len(names)-maxNamed)
	}
	return append(kept, first[:maxLooseFields+1]...)
}

// outermost returns the list or map that a field is the member or key of, or else the field.
func outermost(field *specgen.Field) *specgen.Field {
	if parent := field.Parent; parent != nil && xrd.ElementOf(parent.Schema) != nil {
		return parent
	}
	return field
}

func surprise(found *Found) int {
	if found.Rule == "compose/name" || strings.Contains(found.Path, "metadata.") {
		return 0
	}
	return 1
}

func placeName(at source.Place) string { return source.Line(filepath.Base(at.File), at.Line).String() }
