// Package apply runs a forced server-side apply in memory, with the API server's own field
// manager and strategies, and words the outcome for the author of the object. It is the part
// that built-in and custom kinds share.
package apply

import (
	"cmp"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Class is the kind of fault that a Problem describes.
type Class string

// The classes of a refusal.
const (
	UnknownField Class = "unknown field"
	WrongType    Class = "wrong type"
	Missing      Class = "missing"
	DuplicateKey Class = "duplicate key"
	InvalidValue Class = "invalid value"
	// Immutable is an update that is refused although the same object could be created.
	Immutable Class = "immutable"
	// Crash is an object on which Kubernetes' validation panics, so that the server drops the request.
	Crash Class = "crash"
	// NotServed is an apiVersion and kind to which nothing can be applied.
	NotServed Class = "not served"
)

// The classes of a warning.
const (
	// ServerWarning is a warning that the server sends along with its acceptance.
	ServerWarning Class = "server warning"
	// Overflow is a number that the server stores as another one.
	Overflow Class = "overflow"
	// ClusterDependent is a value that only a cluster with unusual settings accepts.
	ClusterDependent Class = "cluster-dependent"
	// Unchecked says that no verdict could be reached.
	Unchecked Class = "unchecked"
)

// Problem is one thing that the server says about an object.
type Problem struct {
	// Path addresses the object as it was written. It leads past the last written value where
	// the field is missing or defaulted.
	Path fieldpath.Path
	// Also lists written fields that share the fault, such as the other of two that clash.
	Also  []fieldpath.Path
	Class Class
	// Message does not repeat Path, and never quotes the data of a Secret.
	Message string
	// Meant is the name that an UnknownField most likely misspells, or "".
	Meant string
	// Want and Got are the types of a WrongType, where they are known.
	Want, Got Type
	// Form is the form of text that the server asks for, or "".
	Form Form
	// InCRD is set where a fault in the CRD left the object unchecked, and leads to that fault.
	InCRD fieldpath.Path
}

// String returns the message behind its path.
func (p Problem) String() string {
	if len(p.Path) == 0 {
		return p.Message
	}
	return p.Path.String() + ": " + p.Message
}

// tidy orders problems, which validators find in map order, and keeps one for each field and class.
func tidy(problems []Problem) []Problem {
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(fieldpath.Compare(a.Path, b.Path), cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Message, b.Message))
	})
	var kept []Problem
	for _, p := range problems {
		if n := len(kept); n > 0 && slices.Equal(kept[n-1].Path, p.Path) {
			// What else is said of an absent or mistyped value follows from that.
			if last := kept[n-1]; last.Message == p.Message || rank(last) == 0 {
				continue
			}
		}
		kept = append(kept, p)
	}
	return kept
}

func rank(p Problem) int {
	if p.Class == WrongType || p.Class == Missing || p.Class == UnknownField {
		return 0
	}
	return 1
}
