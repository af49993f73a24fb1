package step

import (
	"fmt"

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
	unknown, err := input.Decode(target)
	if err != nil {
		unknown = []*source.Error{source.AsError(err, input.Place(nil))}
	}
	var problems []renderer.Problem
	for _, fault := range unknown {
		problems = append(problems, Invalid(fault.Place, "%s", fault.Message))
	}
	return problems
}

// Invalid returns a fault of a step's input, for which the function refuses every call.
func Invalid(at source.Place, format string, args ...any) renderer.Problem {
	return renderer.Problem{Code: renderer.InvalidInput, Place: at, Message: fmt.Sprintf(format, args...)}
}
