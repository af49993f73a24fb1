package renderer

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

// Call is the argument that a helper was given for a value.
type Call struct {
	Argument source.Place
	// Copied is set where the value is the argument, and not computed from it.
	Copied bool
	// Constant is set where the argument is the same for every XR.
	Constant bool
	// Typed is set where the helper asks for an argument of one type.
	Typed bool
}

// CallLocator is a Locator that can see through the author's helpers.
type CallLocator interface {
	// Call returns the argument that the value at path comes from, if it comes from one.
	Call(fieldpath.Path) (Call, bool)
}
