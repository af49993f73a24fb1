package finding

import (
	"strings"

	"github.com/cuegate/cuegate/internal/data/source"
)

// LineAt returns the text of the line that a place starts on, or "".
func LineAt(at source.Place) string {
	data, _ := source.ReadText(at.File) // without the line there are only fewer clues
	lines := strings.Split(string(data), "\n")
	if at.Line < 1 || at.Line > len(lines) {
		return ""
	}
	return lines[at.Line-1]
}
