// Package pipeline puts the steps of a module's Composition in order.
package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

const (
	// OwnStep renders the module, and EnvironmentStep reads its EnvironmentConfigs.
	OwnStep         = "cuegate"
	EnvironmentStep = "function-environment-configs"

	// EnvironmentPackage is the function that merges EnvironmentConfigs, and EnvironmentVersion its default range.
	EnvironmentPackage = "xpkg.crossplane.io/crossplane-contrib/function-environment-configs"
	EnvironmentVersion = ">=v0.7.2"
)

// Environment adds to the EnvironmentConfigs that a module's #Pipeline names.
type Environment struct {
	Names     []string
	Selectors []Selector
	// Package and Version replace EnvironmentPackage and EnvironmentVersion.
	Package, Version string
}

// Selector chooses the one EnvironmentConfig whose labels equal fields of the composite.
type Selector struct {
	Mode        string       `json:"mode"`
	MatchLabels []labelMatch `json:"matchLabels"`
}

type labelMatch struct {
	Type      string `json:"type"`
	Key       string `json:"key"`
	FieldPath string `json:"valueFromFieldPath"`
}

// ParseSelector parses LABEL=FIELD_PATH pairs, separated by commas.
func ParseSelector(text string) (Selector, error) {
	selector := Selector{Mode: "Single"}
	for pair := range strings.SplitSeq(text, ",") {
		key, path, _ := strings.Cut(pair, "=")
		match := labelMatch{Type: "FromCompositeFieldPath", Key: strings.TrimSpace(key), FieldPath: strings.TrimSpace(path)}
		if match.Key == "" || match.FieldPath == "" {
			return Selector{}, fmt.Errorf("selector %q is not of the form LABEL=FIELD_PATH, as in example.com/team=metadata.namespace", text)
		}
		if slices.ContainsFunc(selector.MatchLabels, func(m labelMatch) bool { return m.Key == match.Key }) {
			return Selector{}, fmt.Errorf("selector %q has the label %q twice", text, match.Key)
		}
		selector.MatchLabels = append(selector.MatchLabels, match)
	}
	return selector, nil
}

type environmentInput struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Spec       struct {
		Sources []environmentSource `json:"environmentConfigs"`
	} `json:"spec"`
}

type environmentSource struct {
	Type     string   `json:"type"`
	Ref      named    `json:"ref,omitzero"`
	Selector Selector `json:"selector,omitzero"`
}

type named struct {
	Name string `json:"name"`
}

// Steps returns every step of a module's Composition. The environment comes first, so that all others see it.
func Steps(declared contract.Pipeline, environment Environment, own xpkg.Step) []xpkg.Step {
	environment.Names = slices.Concat(declared.EnvironmentConfigs, environment.Names)
	return slices.Concat(environment.steps(), declaredSteps(declared.Before), []xpkg.Step{own}, declaredSteps(declared.After))
}

// Fault returns why no Configuration could hold the declared steps, and the path of that step within #Pipeline.
func Fault(declared contract.Pipeline) (fieldpath.Path, error) {
	steps := Steps(declared, Environment{}, xpkg.Step{Name: OwnStep, FunctionName: OwnStep})
	own := len(steps) - len(declared.After) - 1
	first := own - len(declared.Before)
	_, compositionErr := xpkg.Composition(OwnStep, xpv1.TypeReference{}, steps)
	_, dependenciesErr := xpkg.Dependencies(steps)
	err := cmp.Or(compositionErr, dependenciesErr)
	switch step, ok := errors.AsType[*xpkg.StepError](err); {
	case !ok:
		return nil, err
	case step.Index == own:
		i := slices.IndexFunc(declared.Before, func(s contract.Step) bool { return s.Step == OwnStep })
		return fieldpath.New("before").Index(i), fmt.Errorf("step %q: the module's own step has that name", OwnStep)
	case step.Index > own:
		return fieldpath.New("after").Index(step.Index - own - 1), err
	default:
		return fieldpath.New("before").Index(step.Index - first), err
	}
}

func declaredSteps(declared []contract.Step) []xpkg.Step {
	steps := make([]xpkg.Step, len(declared))
	for i, step := range declared {
		steps[i] = xpkg.Step{Name: step.Step, Package: step.Package, Version: step.Version, Input: step.Input}
	}
	return steps
}

func (e Environment) steps() []xpkg.Step {
	input := environmentInput{APIVersion: "environmentconfigs.fn.crossplane.io/v1beta1", Kind: "Input"}
	for _, name := range e.Names {
		name = strings.TrimSpace(name)
		if name != "" {
			input.Spec.Sources = append(input.Spec.Sources, environmentSource{Type: "Reference", Ref: named{name}})
		}
	}
	for _, selector := range e.Selectors {
		input.Spec.Sources = append(input.Spec.Sources, environmentSource{Type: "Selector", Selector: selector})
	}
	if len(input.Spec.Sources) == 0 {
		return nil
	}
	return []xpkg.Step{{
		Name: EnvironmentStep, Package: cmp.Or(e.Package, EnvironmentPackage), Version: cmp.Or(e.Version, EnvironmentVersion), Input: input,
	}}
}
