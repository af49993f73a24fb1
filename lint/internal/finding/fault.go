package finding

import (
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/lint"
)

// Fault is a finding on one generated input, with what the search needs to shrink and word it.
type Fault struct {
	lint.Finding
	ID FaultID
	// Fatal is set where the render failed, so that nothing else could be seen.
	Fatal bool
	// Code is that of the failure's problem, where Fatal is set.
	Code renderer.Code
	// Value is the scalar that the finding is about, if it is about one.
	Value string
	// Outside is set where the render lacked a part of the environment or of a required object.
	Outside bool
	// Certain is set where a later reconcile shows a fault that depends on no made-up value.
	Certain bool
	// Observed and Connections are what the render was shown, in a later reconcile.
	Observed    map[string]renderer.Object
	Connections map[string]map[string][]byte
}

// FaultID is equal for faults with one cause, whatever the input.
type FaultID struct {
	rule, cause string
	severity    lint.Severity
	place       source.Place
}

// IDOf takes the cause only from the API server's refusals. Other rules may put a value into
// theirs, and would then have a new one for every input.
func IDOf(f lint.Finding) FaultID {
	id := FaultID{rule: f.Rule, severity: f.Severity, place: f.Place}
	if f.Rule == "object/invalid" {
		id.cause = f.Cause
	}
	return id
}
