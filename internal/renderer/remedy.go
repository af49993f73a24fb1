package renderer

import (
	"slices"
	"strconv"
)

// Remedy is a change to an API, as data. Each renderer words it in its own language.
type Remedy struct {
	Kind RemedyKind
	// Field is like spec.ports[*].name. With OfKeys, the remedy is about the keys of that map.
	Field  string
	OfKeys bool
	// Value is the limit, pattern, name or rule that Kind speaks of. Values of the field are JSON.
	Value string
	// Operator is one of <, <=, > and >=, for Bound.
	Operator string
	// Also holds further constraints that Field needs beside this one.
	Also []Remedy
}

// With returns the remedy with the constraints of another on the same field. Each is named once, and
// of two limits on the length only the lower.
func (r Remedy) With(other Remedy) Remedy {
	var all []Remedy
	for _, next := range slices.Concat(r.Constraints(), other.Constraints()) {
		i := slices.IndexFunc(all, func(kept Remedy) bool {
			return kept.Kind == next.Kind && (kept.Kind == MaxLength || kept.Value == next.Value && kept.Operator == next.Operator)
		})
		switch {
		case i < 0:
			all = append(all, next)
		case next.Kind == MaxLength && next.limit() < all[i].limit():
			all[i].Value = next.Value
		}
	}
	r = all[0]
	r.Also = all[1:]
	return r
}

// Constraints lists the remedy's own constraint, and those in Also.
func (r Remedy) Constraints() []Remedy {
	own := r
	own.Also = nil
	return append([]Remedy{own}, r.Also...)
}

func (r Remedy) limit() int {
	limit, _ := strconv.Atoi(r.Value) // a limit is a number
	return limit
}

// RemedyKind says what a Remedy changes. The zero value is no remedy.
type RemedyKind int

// The remedies that narrow Field.
const (
	MaxLength RemedyKind = iota + 1
	MinItems
	MaxItems
	MinProperties
	MaxProperties
	// UniqueItems forbids equal items, and UniqueBy items with one value in the field that Value names.
	UniqueItems
	UniqueBy
	// Pattern asks for a match of the regular expression in Value.
	Pattern
	CIDR
	IPAddress
	WholeNumber
	Bound
	// Exclude forbids one value.
	Exclude
	// Narrow has only a description in Value, such as "the values that work".
	Narrow
)

// The other remedies.
const (
	// Require makes Field required, or guards its use.
	Require RemedyKind = iota + 100
	// HandleValue handles the enum value in Value, or removes it from Field.
	HandleValue
	// Rule refuses a combination with the CEL rule in Value, on the object at Field.
	Rule
	// MaxNameLength bounds the composite's name, and DeriveName makes any name fit.
	MaxNameLength
	DeriveName
	// KeepOnceObserved keeps the resource whose key is in Value once it exists.
	KeepOnceObserved
	// Immutable keeps Field from changing.
	Immutable
	// AsText, AsWholeNumber and AsList convert a rendered value.
	AsText
	AsWholeNumber
	AsList
	// HandleAbsent handles an absent Field, and HandleSuch a value of it, where a constraint would reject inputs that work.
	HandleAbsent
	HandleSuch
)
