package xrd

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

// Kind tells problems apart. Each is the ID of the rule that reports it.
type Kind string

// The kinds of problem. Those from BadAPI to Attribute come from reading the source, the others from Validate.
const (
	BadAPI       Kind = "contract/api"
	UnknownKey   Kind = "contract/api-key"
	ReservedName Kind = "contract/reserved-name"
	BadSchema    Kind = "xrd/schema"
	Drift        Kind = "xrd/drift"
	Undefined    Kind = "xrd/undefined"
	Attribute    Kind = "xrd/attribute"
	BadName      Kind = "xrd/names"
	BlankColumn  Kind = "xrd/columns"
	Refused      Kind = "xrd/invalid"
	Ignored      Kind = "xrd/ignored"
)

// Problem is one thing to change in #API, #Spec or #Status.
type Problem struct {
	Kind Kind
	// Place is zero where the module has no line to point at, as when #API is missing.
	Place source.Place
	// Path is like #API.plural or spec.ports[*].name.
	Path    string
	Message string
	Remedy  string
	// Key is set for a problem with one of the API's names. Message is then Path and Fault.
	Key   fieldpath.Path
	Fault string
	// RuleFault says what is wrong with a CEL rule, where each language has its own remedy.
	RuleFault RuleFault
	// Old and New are set where replacing that text on the problem's line repairs it.
	Old, New string
	// Tolerated makes a warning of a problem whose kind is an error.
	Tolerated bool
}

// RuleFault is a reason for which the API server refuses a CEL rule.
type RuleFault int

// The faults. The zero value is any other.
const (
	// TooCostly is a rule whose estimated cost is above the budget.
	TooCostly RuleFault = iota + 1
	// NoOldValue is a rule on oldSelf in a list without keys.
	NoOldValue
)

// IsError reports whether the XRD must not be published. Other problems are warnings.
func (p Problem) IsError() bool {
	return !p.Tolerated && p.Kind != UnknownKey && p.Kind != Drift && p.Kind != BlankColumn && p.Kind != Ignored
}

// APIPath names a key of #API in a message.
func APIPath(path fieldpath.Path) string { return fieldpath.New("#API").Join(path).String() }
