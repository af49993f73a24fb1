package module

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"cuelang.org/go/cue/format"

	"github.com/cuegate/cuegate/internal/cue/layout"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var moduleFormat = &check.Rule{
	ID: "module/format", Severity: lint.Error,
	Summary: "A CUE file is not formatted",
	Doc: "Formatted files give diffs that show only what changed. Releases of `cue fmt` differ, so only formatting that 0.16, 0.17 and 0.18 all correct is reported. " +
		"Line ends, a byte order mark and cue.mod do not count.",
	Remedy: "run `cue fmt ./...` or `cuegate check --fix`",
	Hooks:  check.Hooks{Files: checkFormat},
}

func checkFormat(p *check.Pass) error {
	if p.Format != discover.CUEModule {
		return nil
	}
	_ = p.Guarded("formatting the module", "", p.Top, func() { reportFormat(p) }) // a runaway has a finding of its own
	return nil
}

func reportFormat(p *check.Pass) {
	for _, file := range slices.Concat(p.Files(), p.SharedFiles()) {
		if source.Within(file, filepath.Join(p.Dir, "cue.mod")) {
			continue
		}
		// A file that cannot be read or parsed is for module/load and module/vet.
		text, _ := source.ReadText(file)
		fault := layout.FirstFault(text)
		if fault == nil {
			continue
		}
		formatted, err := format.Source(text)
		if err != nil || bytes.Equal(text, formatted) {
			continue
		}
		p.Report(lint.Finding{
			Place:   source.Line(file, fault.Line),
			Message: "the file is not formatted: " + fault.Message,
			Fix:     replacement(string(text), string(formatted)),
		})
	}
}

// replacement returns the fix that replaces the lines from the first difference to the last.
func replacement(text, formatted string) *lint.Fix {
	have := slices.Collect(strings.Lines(text))
	want := slices.Collect(strings.Lines(formatted))
	first := 0
	for first < min(len(have)-1, len(want)) && have[first] == want[first] {
		first++
	}
	for len(have) > first+1 && len(want) > first && have[len(have)-1] == want[len(want)-1] {
		have = have[:len(have)-1]
		want = want[:len(want)-1]
	}
	return &lint.Fix{Line: first + 1, EndLine: len(have), Text: strings.Join(want[first:], "")}
}
