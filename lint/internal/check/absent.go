package check

import (
	"slices"
	"strings"

	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// oneForEachAbsence merges an API's findings that one missing input causes into the first of the gravest.
// A field that an XR leaves out may spoil a name, a label and a key, and each has its own rule.
func oneForEachAbsence(findings []lint.Finding) []lint.Finding {
	var kept []lint.Finding
	for _, f := range findings {
		f = nameAbsence(f)
		i := slices.IndexFunc(kept, func(other lint.Finding) bool { return sharesAbsence(f, other) })
		switch {
		case i < 0:
			kept = append(kept, f)
		case kept[i].Severity.AtLeast(f.Severity):
			kept[i] = absorb(kept[i], f)
		default:
			kept[i] = absorb(f, kept[i])
		}
	}
	return kept
}

// nameAbsence says what is missing, where the rule only knew that the value is wrong.
func nameAbsence(f lint.Finding) lint.Finding {
	if !strings.Contains(f.Message, f.Absent) {
		f.Message += "; " + f.Absent + " is absent"
		f.Remedy = "give the value a default, or print it only where it exists, as in `{{ with … }}`"
	}
	return f
}

func sharesAbsence(a, b lint.Finding) bool {
	if a.Absent == "" || a.Absent != b.Absent {
		return false
	}
	// Every observed resource is missing at first, so each object that reads one needs its own guard.
	return a.Resource == b.Resource || !strings.HasPrefix(a.Absent, ".observed.resources")
}

// absorb returns a finding that also points at the lines of another.
func absorb(f, other lint.Finding) lint.Finding {
	f.Introduced = f.Introduced || other.Introduced
	f.Related = slices.Clip(f.Related)
	f.Related = finding.AddRelated(f, other.Place, finding.SameReason)
	for _, related := range other.Related {
		if related.Message == finding.SameReason {
			f.Related = finding.AddRelated(f, related.Place, related.Message)
		}
	}
	return f
}
