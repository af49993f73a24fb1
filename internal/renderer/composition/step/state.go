package step

import (
	"maps"
	"slices"

	"github.com/cuegate/cuegate/internal/renderer"
)

// State is what one step hands to the next. Its maps and lists are shared, so a step changes a Fork.
type State struct {
	// Desired is the XR. Only its status and its readiness count.
	Desired    Desired
	Connection map[string][]byte
	Resources  map[string]Desired
	Context    Object
	Conditions []renderer.Condition

	// Unknown lists the parts of a request that the cluster may fill in otherwise.
	Unknown []Unknown
	// Pending lists the paths of the environment that a later reconcile will have.
	Pending [][]string
	// Waiting is set where a patch lacks a source that a later reconcile will have.
	Waiting bool
	// Withholds is set where a resource is left out until then.
	Withholds bool
	// Incomplete is set where the cluster may compose other resources than these.
	Incomplete bool
	// Unreached names the resources of the steps that stopped short of them. It holds renderer.Any where some are computed.
	Unreached []string
	// ReadinessUnknown is set where it may find other resources ready than these.
	ReadinessUnknown bool
	// Gaps tell the author what was not checked.
	Gaps []renderer.Gap

	// Details lists the connection details that the steps name, whether they have a value yet or not.
	Details []Detail
	// Replaced lists the resources that lost their name to a later one of the same step.
	Replaced []Replacement
	// Volatile is set once the clock or randomness was used.
	Volatile bool
	// Calls counts the calls of real functions.
	Calls int
}

// Detail is one entry of the XR's connection details, as a step writes it.
type Detail struct {
	Key    string
	Origin func() Origin
	// Printed is set for a template's, and Value is then what it printed.
	Printed bool
	Value   any
}

// Replacement is an object that another took the place of.
type Replacement struct {
	Name      string
	Lost, Won Desired
}

// Unknown is a part of a request, such as context, that is not known offline.
type Unknown struct {
	Path []string
	// Whole is set where the values that are there are in doubt too, and not only those that are absent.
	Whole bool
}

// Fork returns a state that can be changed, but for the objects in it.
func (s State) Fork() State {
	s.Connection = copyOf(s.Connection)
	s.Resources = copyOf(s.Resources)
	s.Context = copyOf(s.Context)
	s.Conditions = slices.Clip(s.Conditions)
	s.Unknown = slices.Clip(s.Unknown)
	s.Pending = slices.Clip(s.Pending)
	s.Unreached = slices.Clip(s.Unreached)
	s.Gaps = slices.Clip(s.Gaps)
	s.Details = slices.Clip(s.Details)
	s.Replaced = slices.Clip(s.Replaced)
	return s
}

func copyOf[V any](entries map[string]V) map[string]V {
	copied := make(map[string]V, len(entries))
	maps.Copy(copied, entries)
	return copied
}

// Skip answers for a step that cannot be run, and may have done anything.
func (s State) Skip(gap renderer.Gap) *Response {
	next := s.Fork()
	next.Gaps = append(next.Gaps, gap)
	next.OpenContext()
	next.OpenResources()
	next.Desired.Open = true
	return &Response{State: next}
}

// OpenContext records that the context may hold more below the keys.
func (s *State) OpenContext(keys ...string) {
	s.Unknown = append(s.Unknown, Unknown{Path: append([]string{"context"}, keys...)})
}

// OpenResources records that there may be more resources, and more fields in each.
func (s *State) OpenResources() {
	s.Incomplete = true
	for name, resource := range s.Resources {
		resource.Open = true
		s.Resources[name] = resource
	}
}

// Doubts reports whether a path of the request cannot be known offline. has says whether the
// request holds a value there.
func (s State) Doubts(path []string, has bool) bool {
	if (s.Incomplete || len(s.Unknown) > 0) && Overlap(path, []string{"desired"}) {
		return true
	}
	return slices.ContainsFunc(s.Unknown, func(unknown Unknown) bool {
		return Overlap(path, unknown.Path) && (unknown.Whole || !has || len(path) <= len(unknown.Path))
	})
}

// Overlap reports whether one path may be the other, or lead through it.
func Overlap(a, b []string) bool {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] && a[i] != renderer.Any && b[i] != renderer.Any {
			return false
		}
	}
	return true
}

// Below returns the rest of a path that starts with the prefix.
func Below(path []string, prefix ...string) ([]string, bool) {
	if len(path) < len(prefix) || !slices.Equal(path[:len(prefix)], prefix) {
		return nil, false
	}
	return path[len(prefix):], true
}
