package check

import (
	"strings"
	"sync"

	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/lint"
)

// files holds the lines of the files that findings point into.
type files map[string]*fileText

type fileText struct {
	lines []string
	// scan tells the secret lines of a file that is not the API's source, such as a fixture.
	scan func() *secrets.Scan
}

func (f files) read(path string) *fileText {
	if f[path] == nil {
		f[path] = &fileText{}
		data, err := source.ReadText(path)
		if err == nil {
			f[path].lines = strings.Split(string(data), "\n")
		}
		f[path].scan = sync.OnceValue(func() *secrets.Scan { return secrets.ScanText(string(data)) })
	}
	return f[path]
}

// complete fills in the numbers that a place lacks: to the end of its line, from its text's start.
func (t *fileText) complete(at lint.Place) lint.Place {
	at.Line = max(at.Line, 1)
	line := ""
	if at.Line <= len(t.lines) {
		line = strings.TrimRight(t.lines[at.Line-1], " \t")
	}
	if at.Column == 0 {
		at.Column = 1 + len(line) - len(strings.TrimLeft(line, " \t"))
	}
	if at.EndLine < at.Line || at.EndColumn == 0 {
		at.EndLine, at.EndColumn = at.Line, max(len(line), at.Column)+1
	}
	return at
}
