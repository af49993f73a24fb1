// Package fix applies the mechanical repairs that findings carry.
package fix

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/lint"
)

const byteOrderMark = "\ufeff"

// Result says what Apply did.
type Result struct {
	// Files lists the files that were rewritten, relative to the report's root.
	Files []string
	// Applied counts the findings that were repaired.
	Applied int
	// Skipped counts the fixes that overlap an applied one. Another check offers them afresh.
	Skipped int
}

// Apply makes the report's fixes, replacing each file atomically. A file keeps its line ends
// and byte order mark. On an error, the result holds what was done before it.
func Apply(r *lint.Report) (Result, error) {
	byFile := map[string][]lint.Fix{}
	for _, f := range r.Findings {
		if f.Fix != nil {
			byFile[f.File] = append(byFile[f.File], *f.Fix)
		}
	}
	var result Result
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		skipped, err := applyToFile(filepath.Join(r.Root, filepath.FromSlash(file)), byFile[file])
		if err != nil {
			return result, fmt.Errorf("cannot fix %s: %w", file, err)
		}
		result.Files = append(result.Files, file)
		result.Applied += len(byFile[file]) - skipped
		result.Skipped += skipped
	}
	return result, nil
}

func applyToFile(path string, fixes []lint.Fix) (skipped int, err error) {
	data, err := source.ReadBytes(path)
	if err != nil {
		return 0, err
	}
	if !utf8.Valid(data) {
		return 0, errors.New("the file is not UTF-8")
	}
	var out bytes.Buffer
	text, marked := strings.CutPrefix(string(data), byteOrderMark)
	if marked {
		out.WriteString(byteOrderMark)
	}
	lines := slices.Collect(strings.Lines(text))
	slices.SortStableFunc(fixes, func(a, b lint.Fix) int { return a.Line - b.Line })
	var last lint.Fix
	for _, fix := range fixes {
		switch {
		case fix.Line < 1 || fix.EndLine < fix.Line || fix.EndLine > len(lines):
			return 0, fmt.Errorf("it has no lines %d to %d; check it again", fix.Line, fix.EndLine)
		case fix == last: // two findings with one repair
		case fix.Line <= last.EndLine:
			skipped++
		default:
			out.WriteString(strings.Join(lines[last.EndLine:fix.Line-1], ""))
			out.WriteString(withLineEnds(fix, lines))
			last = fix
		}
	}
	out.WriteString(strings.Join(lines[last.EndLine:], ""))
	return skipped, source.WriteFile(path, out.Bytes())
}

// withLineEnds returns a fix's text with the line end of the first line that it replaces.
func withLineEnds(fix lint.Fix, lines []string) string {
	model := lines[fix.Line-1]
	if !strings.HasSuffix(model, "\n") {
		model = lines[0]
	}
	text := strings.ReplaceAll(fix.Text, "\r\n", "\n")
	if strings.HasSuffix(model, "\r\n") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}
