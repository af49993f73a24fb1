package renderer

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

// Stage says how far a renderer got.
type Stage string

// The stages, in order.
const (
	StageLoad         Stage = "load"
	StageInput        Stage = "input"
	StageRequirements Stage = "requirements"
	StageResources    Stage = "resources"
	StageStatus       Stage = "status"
	StageConditions   Stage = "conditions"
	StageEvents       Stage = "events"
	StageContext      Stage = "context"
)

// Code tells problems apart, so that no code has to read their messages.
type Code string

// The codes.
const (
	Other Code = ""
	// AbsentField is a read of a field that is not there.
	AbsentField Code = "absent-field"
	// NoValue is a value that no branch, entry or default supplies.
	NoValue Code = "no-value"
	// Conflict is a field that is given two values.
	Conflict Code = "conflict"
	// MisspeltKey and MissingKey are an output that lacks the shape of a Result.
	MisspeltKey Code = "misspelt-key"
	MissingKey  Code = "missing-key"
	// BadMessage is a condition or an event that Crossplane would not take.
	BadMessage Code = "bad-message"
	// Runaway is a render that was not made, since it would pass a limit. That has a finding of its own.
	Runaway Code = "runaway"
	// Unobserved is a readiness rule in a module that hands its rules no observed objects.
	Unobserved Code = "unobserved"
	// MissingImport is source that could not be found.
	MissingImport Code = "missing-import"
	// NewerLanguage is source that declares a version of its language which we do not know.
	NewerLanguage Code = "newer-language"
	// InvalidInput is a step whose function refuses its input, and BadTemplate one whose template does not parse.
	InvalidInput Code = "invalid-input"
	BadTemplate  Code = "bad-template"
	// Unnamed is an object without a resource name.
	Unnamed Code = "unnamed"
	// Unmapped is a value that a map transform has no entry for.
	Unmapped Code = "unmapped"
	// BadOutput is a document, printed by a template, that the function cannot take.
	BadOutput Code = "bad-output"
)

// Failure is source that does not load, or a render that fails. Its text holds no secret value
// and nothing of an observed object's body.
type Failure struct {
	Stage Stage
	// Problems has one entry for each cause, and at least one.
	Problems []Problem
	// Root is the folder that the text's file names are relative to.
	Root string
	// Original, if set, words the failure as the real function does. Use it through Wording.
	Original func() string
}

// Problem is one cause of a Failure.
type Problem struct {
	Code Code
	// Path leads to what failed: a Locator's path, or one below "input". It is empty for anything else.
	Path fieldpath.Path
	// Message is the whole sentence. Detail, if set, is the same without the path in front.
	Message, Detail string
	// Remedy, if set, says what to write, in the renderer's language.
	Remedy string
	// Field is the name of the field that was read and is absent, or "".
	Field string
	// Place is in the author's own files.
	Place source.Place
	// Related are other lines of the author's that take part.
	Related []source.Place
	// Deliberate is set where the author's code refuses the input on purpose.
	Deliberate bool
	// Mistyped is set where a value has the wrong type, so that no other value of that type would do.
	Mistyped bool
	// Unfit is set where a dependency's constraint words its own refusal of a value.
	// Message is then a sentence, but the author did not mean it.
	Unfit bool
}

// Below words the problem with its path relative to a prefix of it, as in spec.port for "input".
func (p Problem) Below(prefix ...string) string {
	if p.Detail == "" || !p.Path.HasPrefix(fieldpath.New(prefix...)) || len(p.Path) == len(prefix) {
		return p.Message
	}
	return p.Path[len(prefix):].String() + ": " + p.Detail
}

func (f *Failure) Error() string {
	const maxShown = 5
	var lines []string
	for _, p := range f.Problems[:min(maxShown, len(f.Problems))] {
		if rel, err := filepath.Rel(f.Root, p.Place.File); err == nil {
			p.Place.File = filepath.ToSlash(rel)
		}
		lines = append(lines, p.Place.String()+": "+p.Message)
	}
	if more := len(f.Problems) - maxShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "; ")
}

// Wording returns the failure as the real function words it, for matching an error.txt.
// It may quote secret values, so it must not be printed.
func (f *Failure) Wording() string {
	if f.Original == nil {
		return f.Error()
	}
	return f.Original()
}
