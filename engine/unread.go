package engine

import (
	"slices"

	cueerrors "cuelang.org/go/cue/errors"

	"github.com/cuegate/cuegate/internal/cue/locate"
)

// FailedField is a field that holds an error, in a render that succeeded.
type FailedField struct {
	// Path starts at the top of the package.
	Path    Path
	Problem Problem
}

// FailedFields returns the fields that `cue export` would reject and the render did not need.
func (r *Result) FailedFields() []FailedField {
	if r.value.Err() == nil {
		return nil
	}
	var paths []Path
	causes := map[string]cueerrors.Error{}
	for _, leaf := range cueerrors.Errors(r.value.Validate()) {
		path := locate.ErrorPath(leaf)
		if causes[path.String()] == nil {
			paths = append(paths, path)
		}
		causes[path.String()] = cueerrors.Append(causes[path.String()], leaf)
	}
	const maxFields = 20
	var failed []FailedField
	for _, path := range paths[:min(len(paths), maxFields)] {
		isInside := func(other Path) bool { return len(other) > len(path) && other.HasPrefix(path) }
		// A condition has no field of its own. Unevaluated returns those.
		if len(path) == 0 || path.String() == "out" || slices.ContainsFunc(paths, isInside) {
			continue
		}
		failure := r.rendering().cueError(StageResources, causes[path.String()])
		failed = append(failed, FailedField{Path: path, Problem: failure.Problems[0]})
	}
	return failed
}

// Unevaluated returns what fails directly in out without failing the render: conditions and
// loops, which have no Path and leave out what they guard, and helpers that nothing rendered reads.
func (r *Result) Unevaluated() []Problem {
	err := r.value.LookupPath(outPath).Err()
	if err == nil {
		return nil
	}
	return r.rendering().cueError(StageResources, err).Problems
}

func (r *Result) rendering() *rendering {
	return &rendering{module: r.module, input: r.input, value: r.value}
}
