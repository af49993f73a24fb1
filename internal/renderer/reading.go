package renderer

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/data/source"
)

// Reading is what a renderer knows from its source, with no render. Every answer may be empty:
// the search is then wider, but never wrong.
type Reading interface {
	// Hints returns what the source compares values with, together with that of other forms of the API.
	Hints(others ...Renderer) *Hints
	// ResourceKeys lists the resource keys that are spelled out. It holds Any where some are computed.
	ResourceKeys() []string
	// KeyConditions returns, for a key or for Any, the inputs that decide whether it is rendered.
	// isWritten is false where no source that can be read has the key. In CUE, a helper may have it.
	KeyConditions(key string) (inputs []string, isWritten bool)
	// Takes reports whether a part of the input reaches the source at all.
	Takes(InputPart) bool
	// Reads lists the reads below a part of the input.
	Reads(InputPart) []Read
	// SelectsBy reports whether a requirement depends on a path, such as spec.network.
	SelectsBy(path []string) bool
	// Secrets says what goes into secret places. Where it is nil, the text of the files tells.
	Secrets() secrets.Flow
	// AlwaysNotReady reports whether the hint that is set at a place is NotReady whatever the cluster does.
	AlwaysNotReady(key string, at source.Place) bool
	// RefusedFields returns the paths, from spec, for which the source's own schema refuses a spec.
	RefusedFields(spec Object) []fieldpath.Path
	// Blame follows a field of the schema, whose own text is the same in an earlier form, to the
	// declaration that did change. It returns the zero Place where there is none.
	Blame(earlier Renderer, was, is source.Place) source.Place
	// Branches lists the conditions and loops whose bodies leave a trace in the resources.
	Branches() []Branch
	// Effort says how much work a result was, in units of about 10 µs. It depends on the source and
	// the input alone. It is 0 where a render costs less than checking its objects.
	Effort(*Result) int
}

// Branch is the body of a condition or a loop.
type Branch struct {
	// Place is the condition's. The body ends on LastLine.
	Place    source.Place
	LastLine int
	// Sets holds the paths that exist whenever the body is entered. Each starts with a resource key and "object".
	Sets [][]string
}

// InputPart is a part of an Input that the cluster supplies.
type InputPart int

// The parts. A Read below Required starts with the requirement's name, and one below Observed with the resource key.
const (
	Environment InputPart = iota
	Required
	Observed
	// Status is the composite's own, and Connections holds the connection details of each resource key.
	Status
	Connections
	// Metadata holds the composite's labels and annotations, and Context what earlier steps left.
	Metadata
	Context
)

// Any stands, in a path that is read, for a key or an index that is computed.
const Any = secrets.AnyIndex

// Read is one reference into the input.
type Read struct {
	Path  []string
	Place source.Place
	// Equals is the value that the source tests it for, or nil.
	Equals any
}

// NoReading knows nothing. A renderer embeds it, and overrides what it does know.
type NoReading struct{}

func (NoReading) Hints(...Renderer) *Hints                 { return nil }
func (NoReading) ResourceKeys() []string                   { return []string{Any} }
func (NoReading) KeyConditions(string) ([]string, bool)    { return nil, false }
func (NoReading) Takes(part InputPart) bool                { return part != Context }
func (NoReading) Reads(InputPart) []Read                   { return nil }
func (NoReading) SelectsBy([]string) bool                  { return false }
func (NoReading) Secrets() secrets.Flow                    { return nil }
func (NoReading) AlwaysNotReady(string, source.Place) bool { return false }
func (NoReading) RefusedFields(Object) []fieldpath.Path    { return nil }

func (NoReading) Blame(Renderer, source.Place, source.Place) source.Place { return source.Place{} }

func (NoReading) Branches() []Branch { return nil }
func (NoReading) Effort(*Result) int { return 0 }
