package bundle

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// losesDigits matches a number that is as likely to be a version or a commit, and that YAML
// does not give back as it is written: 1.10, 16.0, 12345e6.
var losesDigits = regexp.MustCompile(`^(\d+\.\d*0|\d{4,}e\d+|\d+e\d{3,})$`)

// checkNumbers rejects such numbers in the stanzas whose values have no declared type.
func (b *Bundle) checkNumbers(stanzas ...fieldpath.Path) {
	for _, stanza := range stanzas {
		fieldpath.Walk(b.value(stanza), func(within fieldpath.Path, value any) bool {
			switch value.(type) {
			case int64, float64:
				b.checkNumber(stanza.Join(within), value)
			}
			return true
		})
	}
}

func (b *Bundle) checkNumber(at fieldpath.Path, value any) {
	written := b.doc.Spelling(at)
	place := b.Place(at)
	// A field that must be text has its error already.
	told := slices.ContainsFunc(b.problems, func(p Problem) bool { return p.Place == place })
	if losesDigits.MatchString(written) && !told {
		b.problems.add(Invalid, place, "%s is written %s, which YAML reads as the number %v", at, written, value).
			Remedy = fmt.Sprintf("write %q for text, or %v for the number", written, value)
	}
}
