package specgen

import (
	"slices"

	"github.com/cuegate/cuegate/internal/renderer"
)

// HintedTexts returns what a value of this name is compared with, and the shortest and longest
// match of each pattern that it is tested against.
func HintedTexts(hints *renderer.Hints, name string) []string {
	hint := hints.Of(name)
	texts := slices.Clone(hint.Texts)
	for _, pattern := range hint.Patterns {
		texts = append(texts, parse(pattern).draw(plainStyle(0)), parse(pattern).draw(style{length: longText}))
	}
	return texts
}
