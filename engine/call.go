package engine

import (
	"slices"
	"strings"

	cueerrors "cuelang.org/go/cue/errors"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Call returns the argument that a helper of the author's was given for the value at path below
// out. There is none where the value does not come from one.
func (r *Result) Call(path Path) (renderer.Call, bool) {
	spot := r.find(path)
	if !spot.Exact || spot.Depth == 0 || spot.Depth > len(path)+1 {
		return renderer.Call{}, false
	}
	call, ok := r.module.locator.Call(r.value, fieldpath.New("out").Join(path[:spot.Depth-1]), spot.Label())
	if !ok {
		return renderer.Call{}, false
	}
	return renderer.Call{Argument: call.Argument.Value(), Copied: call.Copied, Constant: call.Constant, Typed: call.Typed}, true
}

// placeOnCall moves a failure inside a helper to the argument that causes it.
func (r *rendering) placeOnCall(p Problem, path Path, cause cueerrors.Error) Problem {
	if !r.value.Exists() {
		return p
	}
	call, ok := r.module.locator.Call(r.value, path, p.Place)
	if !ok && p.Deliberate {
		call, ok = r.module.locator.CallOfCondition(r.value, path, r.module.Files(), p.Place)
	}
	if !ok {
		return p
	}
	// A helper that cannot use a value of the type that it asks for is itself wrong. And where the
	// argument comes from the XR, the helper's line shows best which values it cannot take.
	format, _ := cause.Msg()
	misused := call.Typed && (strings.HasPrefix(format, "invalid operands") || strings.Contains(format, "mismatched types"))
	if !call.Rejected && (misused || !call.Constant) {
		return p
	}
	argument := call.Argument.Value()
	if source.SameLine(argument, p.Place) {
		return p
	}
	others := slices.DeleteFunc(p.Related, func(at Place) bool { return source.SameLine(at, argument) })
	p.Related = append([]Place{p.Place}, others...)
	p.Place = argument
	return p
}
