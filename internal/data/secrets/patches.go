package secrets

import (
	"regexp"
	"slices"
	"strings"
)

var (
	patchTarget = regexp.MustCompile(`toFieldPath"?: *["']?(\S+)`)
	// patchValue starts the parts of a patch that spell out what it writes.
	patchValue = regexp.MustCompile(`\b(transforms|combine)"?:`)
	// patchSetting matches what stands in those parts, and is not written.
	patchSetting = regexp.MustCompile(`\b(type|toType|convert|format|strategy|fallbackTo|literal|fromFieldPath|toFieldPath)"?: *["']?[\w.\[\]/-]+["']?`)
)

// markPatch marks what goes into the value of a patch, if a line gives it a secret target.
func (s *Scan) markPatch(i int, mentionsSecret bool) {
	target := patchTarget.FindStringSubmatch(s.lines[i])
	if target == nil {
		return
	}
	steps := strings.FieldsFunc(target[1], func(r rune) bool { return strings.ContainsRune(`.[]"'`, r) })
	isSecret := slices.Contains(steps, "stringData") || Named("", lastWord(steps), false)
	if !isSecret && !slices.Contains(steps, "data") {
		return
	}
	first, last := s.siblings(i)
	isSecret = isSecret || mentionsSecret && s.mayPatchSecret(first)
	inValue := false
	for n := first; n <= last; n++ {
		if strings.Contains(s.lines[n], "fromFieldPath") {
			s.noteReads(s.lines[n])
		}
		if at := patchValue.FindStringSubmatchIndex(s.lines[n]); at != nil && isSecret {
			s.markBlock(n, at[3])
			inValue = true
		}
		s.inPatch[n] = inValue
	}
}

// mayPatchSecret reports whether the patch that starts on a line belongs to a Secret, or to no known kind.
func (s *Scan) mayPatchSecret(patch int) bool {
	list := patch
	for list > max(0, patch-maxSiblings) && (s.indent(list) < 0 || s.indent(list) >= s.indent(patch)) {
		list--
	}
	first, last := s.siblings(list)
	kinds := kindLine.FindAllStringSubmatch(strings.Join(s.lines[first:last+1], "\n"), -1)
	return len(kinds) == 0 || slices.ContainsFunc(kinds, func(kind []string) bool { return strings.EqualFold(kind[1], "Secret") })
}
