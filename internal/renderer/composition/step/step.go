// Package step is what the steps of a pipeline are given, and what they answer.
//
// It mirrors Crossplane's function protocol in plain Go, and adds two things that the protocol
// lacks: where each value was written, and which values cannot be known offline.
package step

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Object is the body of a Kubernetes object. Its numbers are int64 where they are whole.
type Object = renderer.Object

// Keys of the pipeline's context that functions have agreed on.
const (
	EnvironmentKey    = "apiextensions.crossplane.io/environment"
	ExtraResourcesKey = "apiextensions.crossplane.io/extra-resources"
)

// Step is a function together with its input. It is safe for concurrent use.
type Step interface {
	// Run makes one call. It changes nothing in the request, and exactly one result is nil.
	Run(*Request) (*Response, *renderer.Problem)
	// Read adds what the step's input tells with no call.
	Read(*Reading)
}

// Request is one call of a function.
type Request struct {
	// Composite is the XR as the API server has it.
	Composite Object
	// Observed holds the composed objects that exist, and Connections their connection details.
	Observed    map[string]Object
	Connections map[string]map[string][]byte
	// Required holds what was fetched, by requirement name. Extra is the part of it that was
	// also asked for in the way of Crossplane 1.
	Required, Extra map[string][]Object
	// Credentials holds the data of the step's Secrets, by credential name.
	Credentials map[string]map[string][]byte

	// State is what the earlier steps left.
	State

	// MayWrite reports whether any step may set a field of the XR.
	MayWrite func(path []string) bool

	// Complete says that an object which was not delivered does not exist.
	Complete bool
	// EnvironmentGiven says that the context's environment stands for the EnvironmentConfigs that are missing.
	EnvironmentGiven bool
	// Seed and Tick decide what randomness and the clock give. Only Tick differs between reconciles.
	Seed string
	Tick int
}

// Response is a function's answer, unless that is fatal.
type Response struct {
	State
	Requirements map[string]Requirement
}

// Requirement asks for objects.
type Requirement struct {
	renderer.Requirement
	// Extra is set where the objects are wanted in Request.Extra too.
	Extra bool
	// Environment is set for the EnvironmentConfigs of a step that deals with their absence itself.
	Environment bool
	// Place leads to the line that asks.
	Place func() source.Place
}

// Desired is the XR or a composed object, as the steps so far want it.
type Desired struct {
	Object Object
	Ready  renderer.Readiness
	Trace  Trace
	// LaterCheck is how later steps decide the readiness, where it is unspecified.
	LaterCheck Check
	// Open is set once a step that was not run may have added fields, or set the readiness.
	Open bool
}

// Trace leads from a desired object to the lines that made it. It works only when asked.
type Trace interface {
	// Origin says where a field comes from. For one that is absent, it gives the nearest line around it.
	Origin(fieldpath.Path) Origin
	// NamePlace is where the resource name is given, and ReadyPlace where the readiness is.
	NamePlace() source.Place
	ReadyPlace() source.Place
	// Check says how the step that made the object decides its readiness.
	Check() Check
}

// Check is a way to decide whether an object is ready. A later one can find more objects ready.
type Check int

// The checks.
const (
	NoCheck Check = iota
	// ImpossibleCheck asks for what no object has, and ConditionCheck for the condition Ready.
	ImpossibleCheck
	ConditionCheck
	OwnCheck
)

// Origin is where a field comes from.
type Origin struct {
	// Value is where the value is set, and Label where the field is named.
	Value, Label source.Place
	// Shadows is where a template writes the same key earlier in the same mapping, if it does.
	Shadows source.Place
	// Format is where a patch has the format string that gave the value, if it has one.
	Format source.Place
	// Computed is set where an action or a patch gave the value.
	Computed bool
	// Spelt is set where the value holds a Placeholder that the author wrote, and no action printed.
	Spelt bool
	// Unknown is set where the value, or its absence, rests on something that is not known offline.
	Unknown bool
	// Reads lists the paths of the request that the value is made from or chosen by.
	Reads [][]string
	// Absent is one of those that the request lacks, as the author would write it, or "".
	Absent string
}
