package patch

import (
	"slices"

	xpfieldpath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// ReadinessCheck is one of a resource's readinessChecks.
type ReadinessCheck struct {
	Type           string `json:"type"`
	FieldPath      string `json:"fieldPath"`
	MatchString    string `json:"matchString"`
	MatchInteger   int64  `json:"matchInteger"`
	MatchCondition struct {
		Type   string `json:"type"`
		Status string `json:"status"`
	} `json:"matchCondition"`
}

// checkFields lists the fields that each type of readiness check requires.
var checkFields = map[string][]string{
	"None":           nil,
	"NonEmpty":       {"fieldPath"},
	"MatchTrue":      {"fieldPath"},
	"MatchFalse":     {"fieldPath"},
	"MatchString":    {"fieldPath", "matchString"},
	"MatchInteger":   {"fieldPath", "matchInteger"},
	"MatchCondition": {"matchCondition"},
}

func (s *Step) isReady(checks []ReadinessCheck, observed step.Object) bool {
	if len(checks) == 0 {
		return step.HasCondition(observed, "Ready", "True")
	}
	return !slices.ContainsFunc(checks, func(check ReadinessCheck) bool { return !s.passes(check, observed) })
}

func (s *Step) passes(check ReadinessCheck, observed step.Object) bool {
	switch check.Type {
	case "None":
		return true
	case "MatchCondition":
		return step.HasCondition(observed, check.MatchCondition.Type, check.MatchCondition.Status)
	}
	value, err := xpfieldpath.Pave(observed).GetValue(check.FieldPath)
	if err != nil {
		return false
	}
	switch check.Type {
	case "MatchTrue":
		return value == true
	case "MatchFalse":
		return value == false
	case "MatchString":
		return value == check.MatchString
	case "MatchInteger":
		// The function is given doubles, and asks for an integer.
		return s.native && value == check.MatchInteger
	}
	return true
}

func (s *Step) checkOf(checks []ReadinessCheck) step.Check {
	switch {
	case !s.native && slices.ContainsFunc(checks, func(check ReadinessCheck) bool { return check.Type == "MatchInteger" }):
		return step.ImpossibleCheck
	case len(checks) == 0:
		return step.ConditionCheck
	}
	return step.OwnCheck
}
