package engine

import (
	"fmt"
	"slices"

	"cuelang.org/go/cue"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Stage says how far the engine got.
type Stage = renderer.Stage

// The stages, in order.
const (
	StageLoad         = renderer.StageLoad
	StageInput        = renderer.StageInput
	StageRequirements = renderer.StageRequirements
	StageResources    = renderer.StageResources
	StageStatus       = renderer.StageStatus
	StageConditions   = renderer.StageConditions
	StageEvents       = renderer.StageEvents
	StageContext      = renderer.StageContext
)

// Error is a module that does not load, or a render that fails. It has a Stage, and Problems with
// one entry for each cause. Its text names file, line and field, and holds no secret value and
// nothing of an observed object's body. Its method Wording gives the failure as cuefn and CUE word
// it, for matching an error.txt; that may quote secret values, so it must not be printed.
type Error = renderer.Failure

// Problem is one cause of an Error: a Message at a Place in the author's files. Path leads from out
// to the field that failed, Related lists other lines that take part, Deliberate marks a call of
// error, and Unfit a value that a dependency's `T | error("...")` does not take.
type Problem = renderer.Problem

func (m *Module) newError(stage Stage, wording string, problems ...Problem) *Error {
	return &Error{Stage: stage, Problems: problems, Root: m.root, Original: func() string { return opening + wording }}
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
	failure := r.module.plainError(stage, at, path, fmt.Sprintf(format, args...))
	censor := r.module.newCensor(r.input)
	shown := slices.Clone(args)
	for i, arg := range args {
		if path, isPath := arg.(Path); isPath {
			shown[i] = censor.path(path)
		}
	}
	failure.Problems[0].Message = censor.sentence(fmt.Sprintf(format, shown...))
	return failure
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
			failure := r.errorAt(StageResources, parent.Key(key), "%s has no field called %q%s", where, key, hint)
			failure.Problems[0].Code = renderer.MisspeltKey
			return failure
		}
	}
	failure := r.errorAt(StageResources, parent, "%s has no %s field", where, name)
	failure.Problems[0].Code = renderer.MissingKey
	return failure
}

// cuePath turns a path of keys below out into one from the root.
func cuePath(path Path) cue.Path {
	selectors := []cue.Selector{cue.Str("out")}
	for _, step := range path {
		selectors = append(selectors, cue.Str(step.Key))
	}
	return cue.MakePath(selectors...)
}
