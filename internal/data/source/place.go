// Package source names places in users' files, and reads and replaces those files.
//
// Every read of a user's file goes through here, for two reasons. A link in a repository may not lead
// out of it (confine.go). And a check can record what it read, which tells whether its result still
// holds, and which changes concern it (record.go).
package source

import (
	"errors"
	"fmt"
)

// Place is a range in a file. Lines and columns start at 1, columns count bytes, and
// EndColumn is one past the end. A zero Line means the whole file.
type Place struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
}

// Line is the place of a whole line.
func Line(file string, line int) Place { return Place{File: file, Line: line} }

// SameLine reports whether two places start on one line.
func SameLine(a, b Place) bool { return a.File == b.File && a.Line == b.Line }

// IsZero reports whether the place is unknown.
func (p Place) IsZero() bool { return p.File == "" }

// Or returns p, or other where p is unknown.
func (p Place) Or(other Place) Place {
	if p.IsZero() {
		return other
	}
	return p
}

func (p Place) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Error is a fault in a user's file.
type Error struct {
	Place   Place
	Message string
}

// Errorf returns an *Error at the place.
func Errorf(at Place, format string, args ...any) error {
	return &Error{Place: at, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string {
	if e.Place.IsZero() {
		return e.Message
	}
	return e.Place.String() + ": " + e.Message
}

// AsError returns the *Error in err's chain, or else err's text at the fallback place.
func AsError(err error, fallback Place) *Error {
	if placed, ok := errors.AsType[*Error](err); ok {
		return placed
	}
	return &Error{Place: fallback, Message: err.Error()}
}
