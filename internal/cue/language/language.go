// Package language tells a module that is too new for the linked CUE from one that is broken.
package language

import (
	"fmt"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"golang.org/x/mod/semver"

	"github.com/cuegate/cuegate/internal/data/source"
)

// Check returns an error if the text of a cue.mod/module.cue declares a language version
// that the linked CUE does not know, and else nil. `cue mod init` writes that of the cue that runs it.
func Check(path string, data []byte) *source.Error {
	field := cuecontext.New().CompileBytes(data, cue.Filename(path)).LookupPath(cue.ParsePath("language.version"))
	declared, err := field.String()
	known := cue.LanguageVersion()
	if err != nil || semver.Compare(declared, known) <= 0 {
		return nil
	}
	return &source.Error{
		Place: source.Line(path, field.Pos().Line()),
		Message: fmt.Sprintf("the language version %s is too new for this cuegate: write `language: version: %q`",
			declared, semver.MajorMinor(known)+".0"),
	}
}
