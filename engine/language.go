package engine

import (
	"path/filepath"

	"github.com/cuegate/cuegate/internal/cue/language"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
)

// newerLanguage returns the error of a module whose language version the linked CUE does not know, or nil.
func (m *Module) newerLanguage() *Error {
	path := filepath.Join(m.root, "cue.mod", "module.cue")
	text, err := source.ReadText(path)
	if err != nil {
		return nil
	}
	tooNew := language.Check(path, text)
	if tooNew == nil {
		return nil
	}
	return m.newError(StageLoad, tooNew.Message, Problem{Code: renderer.NewerLanguage, Place: tooNew.Place, Message: tooNew.Message})
}
