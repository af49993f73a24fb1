package release

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/xpkg"
)

const (
	ownStep         = "cuegate"
	environmentStep = "function-environment-configs"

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

// pipeline returns every step of a module's Composition. The environment comes first, so that all others see it.
func pipeline(declared contract.Pipeline, environment Environment, own xpkg.Step) []xpkg.Step {
	environment.Names = slices.Concat(declared.EnvironmentConfigs, environment.Names)
	return slices.Concat(environment.steps(), declaredSteps(declared.Before), []xpkg.Step{own}, declaredSteps(declared.After))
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
		if name = strings.TrimSpace(name); name != "" {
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
		Name: environmentStep, Package: cmp.Or(e.Package, EnvironmentPackage), Version: cmp.Or(e.Version, EnvironmentVersion), Input: input,
	}}
}
