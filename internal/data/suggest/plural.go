package suggest

import "strings"

// Plural returns the resource name that a kind most likely has. An inflection library would
// cost every run more at start-up than loading a module does.
func Plural(kind string) string {
	word := strings.ToLower(kind)
	for _, ending := range []string{"s", "x", "z", "ch", "sh"} {
		if strings.HasSuffix(word, ending) {
			return word + "es"
		}
	}
	if stem, ok := strings.CutSuffix(word, "y"); ok && strings.TrimRight(stem, "aeiou") == stem {
		return stem + "ies"
	}
	return word + "s"
}
