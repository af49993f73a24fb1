package bundle

import (
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

// Kind tells problems apart. Each is the ID of the rule that reports it.
type Kind string

// The kinds of problem.
const (
	Invalid      Kind = "bundle/invalid"
	UnknownField Kind = "bundle/unknown-field"
	BadPath      Kind = "bundle/claim-path"
	BadStdlib    Kind = "bundle/stdlib"
	Placeholder  Kind = "bundle/placeholder"
	Unused       Kind = "bundle/unused"
	BadPlan      Kind = "bundle/plans"
)

// Problem is one thing to change in a bundle or its stdlib.
type Problem struct {
	Kind    Kind
	Place   source.Place
	Message string
	// Remedy is empty where the rule's will do.
	Remedy string
	// Part is the stanza or field that an Unused problem is about.
	Part fieldpath.Path
	// Sensitive says that the line holds the value of a credential.
	Sensitive bool
}

// IsError reports whether the problem keeps the bundle from being converted.
func (p Problem) IsError() bool { return p.Kind == Invalid || p.Kind == BadPath || p.Kind == BadStdlib }

// problems collects what is wrong.
type problems []Problem

func (all *problems) add(kind Kind, at source.Place, format string, args ...any) *Problem {
	*all = append(*all, Problem{Kind: kind, Place: at, Message: fmt.Sprintf(format, args...)})
	return &(*all)[len(*all)-1]
}

func (all problems) err() error {
	if i := slices.IndexFunc(all, Problem.IsError); i >= 0 {
		return &source.Error{Place: all[i].Place, Message: all[i].Message}
	}
	return nil
}

func (all problems) failed() bool { return slices.ContainsFunc(all, Problem.IsError) }
