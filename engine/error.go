package engine

import (
	"fmt"
	"path/filepath"
	"strings"

	"cuelang.org/go/cue"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
)

// Stage says how far the engine got.
type Stage string

// The stages, in order.
const (
	StageLoad         Stage = "load"
	StageInput        Stage = "input"
	StageRequirements Stage = "requirements"
	StageResources    Stage = "resources"
	StageStatus       Stage = "status"
)

// Error is a module that does not load, or a render that fails. Its text names file, line
// and field, and holds no secret value and nothing of an observed object's body.
type Error struct {
	Stage Stage
	// Problems has one entry for each cause, and at least one.
	Problems []Problem

	root string
	// cause is CUE's own error, values included, and wording stands in where there is none.
	// They are only ever searched.
	cause   error
	wording string
}

// Problem is one cause of an Error.
type Problem struct {
	// Path leads from out to the field that failed. It is empty where the field lies elsewhere.
	Path    Path
	Message string
	// Place is in the author's own files.
	Place Place
	// Related are other lines of the author's that take part.
	Related []Place
	// Deliberate is set where the module refuses the input by calling error.
	Deliberate bool
	// Unfit is set where a dependency's constraint, written `T | error("...")`, does not take
	// the value that the module gives it. Message is a sentence, but the module did not mean it.
	Unfit bool
}

func (e *Error) Error() string {
	const most = 5
	var lines []string
	for _, p := range e.Problems[:min(most, len(e.Problems))] {
		if rel, err := filepath.Rel(e.root, p.Place.File); err == nil {
			p.Place.File = filepath.ToSlash(rel)
		}
		lines = append(lines, p.Place.String()+": "+p.Message)
	}
	if more := len(e.Problems) - most; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "; ")
}

func (m *Module) newError(stage Stage, wording string, problems ...Problem) *Error {
	return &Error{Stage: stage, Problems: problems, root: m.root, wording: wording}
}

// survive, deferred, turns a panic of CUE's into the error of one module or one render.
// What the panic says is left out, since it may quote a value.
func (m *Module) survive(stage Stage, err *error) {
	if cause := recover(); cause != nil {
		*err = m.plainError(stage, m.top(), nil, fmt.Sprintf("CUE crashed on this module (a panic of type %T); `cue vet -c=false` may show where", cause))
	}
}

func (m *Module) plainError(stage Stage, at Place, path Path, message string) *Error {
	return m.newError(stage, message, Problem{Path: path, Message: message, Place: at})
}

func (r *rendering) errorAt(stage Stage, path Path, format string, args ...any) *Error {
	at := r.module.locator.Find(r.value, fieldpath.New("out").Join(path)).Value().Or(r.module.top())
	return r.module.plainError(stage, at, path, fmt.Sprintf(format, args...))
}

// missingField points at the field's misspelling, where there is one.
func (r *rendering) missingField(parent Path, name string) *Error {
	where := fieldpath.New("out").Join(parent)
	fields, err := r.value.LookupPath(cuePath(parent)).Fields()
	for err == nil && fields.Next() {
		key := fields.Selector().Unquoted()
		if key == name {
			return r.errorAt(StageResources, parent.Key(key), "%s must be a struct", where.Key(key))
		}
		if hint := suggest.DidYouMean(key, []string{name}); hint != "" {
			return r.errorAt(StageResources, parent.Key(key), "%s has no field called %q%s", where, key, hint)
		}
	}
	return r.errorAt(StageResources, parent, "%s has no %s field", where, name)
}

// cuePath turns a path of keys below out into one from the root.
func cuePath(path Path) cue.Path {
	selectors := []cue.Selector{cue.Str("out")}
	for _, step := range path {
		selectors = append(selectors, cue.Str(step.Key))
	}
	return cue.MakePath(selectors...)
}
