package fieldpath

import (
	"strconv"
	"strings"
)

// Parse reads a path as String prints it. It returns nil for other text.
func Parse(text string) Path {
	var path Path
	for text != "" {
		inner, isBracket := strings.CutPrefix(text, "[")
		if !isBracket {
			text = strings.TrimPrefix(text, ".")
			end := strings.IndexAny(text+".", ".[")
			path = append(path, Step{Key: text[:end]})
			text = text[end:]
			continue
		}
		var closed bool
		if quoted, err := strconv.QuotedPrefix(inner); err == nil {
			key, _ := strconv.Unquote(quoted) // it was just read as quoted
			path = append(path, Step{Key: key})
			text, closed = strings.CutPrefix(inner[len(quoted):], "]")
		} else {
			var digits string
			digits, text, closed = strings.Cut(inner, "]")
			index, err := strconv.Atoi(digits)
			path = append(path, Step{Index: index, IsIndex: true})
			closed = closed && err == nil
		}
		if !closed {
			return nil
		}
	}
	return path
}
