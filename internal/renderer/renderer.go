// Package renderer is the line between the ways to write a Crossplane API and the gate that checks it.
//
// A Renderer answers one reconcile, and can lead from any part of its answer to the author's line.
// Rules, the search and change review see only this package, so they work for every renderer.
// It holds plain data and interfaces, and imports neither CUE nor Kubernetes.
package renderer

import (
	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

// Renderer turns a composite into objects. It is safe for concurrent use, and deterministic.
type Renderer interface {
	// Render is one call of the function, with Input.Required as it is given.
	// Exactly one of the results is nil.
	Render(Input) (*Result, *Failure)
	// Reconcile calls the function as Crossplane does, until its requirements are met from the
	// cluster's objects. It also returns what was delivered in the last call.
	Reconcile(in Input, cluster []Object) (*Result, map[string][]Object, *Failure)
	// Observes reports whether observed objects can change a render.
	Observes() bool

	// Declarations returns what the author declares beside the transform.
	Declarations() Declarations
	// Place returns the line of a path below a part of the source, or the nearest line around it.
	Place(part Part, below fieldpath.Path) source.Place
	// Owns reports whether a file is the author's, and not a dependency's.
	Owns(file string) bool

	// Word says how to write a remedy in the renderer's language.
	Word(Remedy) string
	// Reading returns what is known from the source alone. It is NoReading where nothing is.
	Reading() Reading
}

// Part is a part of an API's source.
type Part int

// The parts. A renderer that lacks one answers with its first line.
const (
	// PartTransform is all that turns the input into objects.
	PartTransform Part = iota
	PartInput
	PartResources
	PartSpec
	PartScope
	PartKinds
	PartRequires
	PartPipeline
)

// Declarations are what an author states about the cluster and the pipeline. All are optional.
type Declarations struct {
	Kinds    map[string]contract.Kind
	Requires contract.Requires
	Pipeline contract.Pipeline
	// Unknown lists the fields of these that this release does not know, and ignores.
	Unknown []Problem
}
