package step

import (
	"fmt"

	"github.com/cuegate/cuegate/internal/data/conform"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Header is what every step's input may start with.
type Header struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   Object `json:"metadata"`
	TTL        string `json:"ttl"`
}

// Decode fills target from a step's input. A function's SDK refuses fields that it does not know.
func Decode(input *yamlfile.Document, target any) []renderer.Problem {
	unknown, mismatch := conform.Decode(input.Value, target)
	if mismatch != nil {
		return []renderer.Problem{Invalid(input.Place(mismatch.Path), "%s", mismatch.Message)}
	}
	var problems []renderer.Problem
	for _, fault := range unknown {
		problems = append(problems, UnknownField(input, fault.Path, fault.Message))
	}
	return problems
}

// UnknownField returns the fault of a field that a step's input must not have.
func UnknownField(input *yamlfile.Document, path fieldpath.Path, message string) renderer.Problem {
	return renderer.Problem{
		Code: renderer.MisspeltKey, Path: path, Place: input.KeyPlace(path), Message: "the function rejects its input: " + message,
		Remedy: "rename the field, or remove it",
	}
}

// Invalid returns a fault of a step's input, for which the function refuses every call.
func Invalid(at source.Place, format string, args ...any) renderer.Problem {
	return renderer.Problem{Code: renderer.InvalidInput, Place: at, Message: fmt.Sprintf(format, args...)}
}
