// Package suggest finds the name that a misspelt one stands for.
package suggest

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/width"
)

// Closest returns the known name that word most likely misspells or abbreviates, or "".
func Closest(word string, known []string) string {
	lower := strings.ToLower(width.Fold.String(word)) // a keyboard for Chinese or Japanese may type full-width letters
	limit := max(1, min(3, (len(lower)+1)/3))
	best, bestDistance := "", limit+1
	for _, name := range slices.Sorted(slices.Values(known)) {
		other := strings.ToLower(name)
		distance := levenshtein.ComputeDistance(lower, other)
		if len(word) >= 3 && (strings.HasPrefix(other, lower) || sameLetters(lower, other)) {
			distance = min(distance, limit)
		}
		if name != word && distance < bestDistance {
			best, bestDistance = name, distance
		}
	}
	return best
}

// Slip is a stricter Closest, for a word that may well be right: the name is one letter away, or
// has the same letters.
func Slip(word string, known []string) string {
	lower := strings.ToLower(word)
	return Closest(word, slices.DeleteFunc(slices.Clone(known), func(name string) bool {
		other := strings.ToLower(name)
		return levenshtein.ComputeDistance(lower, other) > 1 && !sameLetters(lower, other)
	}))
}

// DidYouMean returns a clause to append to a message, or "".
func DidYouMean(word string, known []string) string {
	if name := Closest(word, known); name != "" {
		return `; did you mean "` + name + `"?`
	}
	return ""
}

// sameLetters catches swapped letters, which count as two edits.
func sameLetters(a, b string) bool {
	return len(a) == len(b) && slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}
