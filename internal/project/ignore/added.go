package ignore

import (
	"slices"
	"strings"
)

// Added returns the comments that an earlier form of their files did not have. A comment is
// still the same where its line has moved, where its reason is reworded, or where the value of
// its field is edited. One that is copied, or moved to another field, is new.
func (all Comments) Added(earlier Comments) Comments {
	earlier = slices.DeleteFunc(slices.Clone(earlier), func(c *Comment) bool { return c.Reason == "" })
	added := slices.Clone(all)
	for _, same := range []func(a, b *Comment) bool{sameCode, sameField} {
		var unmatched Comments
		for _, c := range added {
			i := slices.IndexFunc(earlier, func(old *Comment) bool { return old.Rule == c.Rule && same(old, c) })
			if i < 0 {
				unmatched = append(unmatched, c)
				continue
			}
			earlier = slices.Delete(earlier, i, i+1)
		}
		added = unmatched
	}
	return added
}

func sameCode(a, b *Comment) bool { return a.code == b.code }

func sameField(a, b *Comment) bool {
	// A comment on a break is about one edit of its line, and does not cover the next.
	if strings.HasPrefix(a.Rule, "change/") {
		return false
	}
	aField, _, _ := strings.Cut(a.code, ":")
	bField, _, _ := strings.Cut(b.code, ":")
	return a.Reason == b.Reason && aField == bField
}
