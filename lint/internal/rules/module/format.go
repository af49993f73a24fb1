package module

import (
	"bytes"
	"slices"
	"strings"

	"cuelang.org/go/cue/format"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var moduleFormat = &check.Rule{
	ID: "module/format", Severity: lint.Error,
	Summary: "A CUE file is not as `cue fmt` writes it",
	Doc:     "Formatted files give diffs that show only what changed. Line ends and a byte order mark do not count.",
	Remedy:  "run `cuegate check --fix`",
	Hooks:   check.Hooks{Files: checkFormat},
}

func checkFormat(p *check.Pass) error {
	if p.Format != discover.CUEModule {
		return nil
	}
	defer p.Watch("formatting the module", "", p.Top).Done()
	for _, file := range discover.CUEFiles(p.Dir) {
		// A file that cannot be read or parsed is for module/load and module/vet.
		text, _ := source.ReadText(file)
		formatted, err := format.Source(text)
		if err != nil || bytes.Equal(text, formatted) {
			continue
		}
		have, want := slices.Collect(strings.Lines(string(text))), slices.Collect(strings.Lines(string(formatted)))
		first := 0
		for first < min(len(have)-1, len(want)) && have[first] == want[first] {
			first++
		}
		for len(have) > first+1 && len(want) > first && have[len(have)-1] == want[len(want)-1] {
			have, want = have[:len(have)-1], want[:len(want)-1]
		}
		p.Report(lint.Finding{
			Place: source.Line(file, first+1), Message: "from this line on, the file is not formatted as `cue fmt` would",
			Fix: &lint.Fix{Line: first + 1, EndLine: len(have), Text: strings.Join(want[first:], "")},
		})
	}
	return nil
}
