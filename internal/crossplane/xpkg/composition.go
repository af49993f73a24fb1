package xpkg

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
)

// MaxSteps is the longest pipeline that Crossplane admits.
const MaxSteps = 99

// Step is one step of a pipeline, with the function that runs it.
type Step struct {
	Name string
	// Package is the function's repository. A step without one needs FunctionName, and adds no dependency.
	Package string
	// Version is a semantic version range or a digest.
	Version string
	// FunctionName replaces the name that Crossplane gives Package, for a function that is installed by hand.
	FunctionName string
	// Input is nil, or is marshalled as JSON and must have an apiVersion and a kind.
	Input any
}

// StepError is a fault in one step. Index lets the caller find its line.
type StepError struct {
	Index int
	Name  string
	Err   error
}

func (e *StepError) Error() string { return fmt.Sprintf("step %q: %v", e.Name, e.Err) }

func (e *StepError) Unwrap() error { return e.Err }

// Composition returns a pipeline Composition for a kind of composite. A fault in a step is a *StepError.
func Composition(name string, composite xpv1.TypeReference, steps []Step) (*xpv1.Composition, error) {
	if len(name) > maxName {
		return nil, fmt.Errorf("the Composition's name %q is longer than %d characters, so Crossplane would never use it", name, maxName)
	}
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return nil, fmt.Errorf("%q is not a valid name for a Composition", name)
	}
	if len(steps) == 0 || len(steps) > MaxSteps {
		return nil, fmt.Errorf("the pipeline has %d steps, and Crossplane allows 1 to %d", len(steps), MaxSteps)
	}
	composition := &xpv1.Composition{
		TypeMeta:   metav1.TypeMeta{APIVersion: xpv1.SchemeGroupVersion.String(), Kind: xpv1.CompositionKind},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       xpv1.CompositionSpec{CompositeTypeRef: composite, Mode: xpv1.CompositionModePipeline},
	}
	taken := map[string]bool{}
	for i, step := range steps {
		built, err := step.build()
		if taken[step.Name] {
			err = errors.New("an earlier step has the same name")
		}
		if err != nil {
			return nil, &StepError{Index: i, Name: step.Name, Err: err}
		}
		taken[step.Name] = true
		composition.Spec.Pipeline = append(composition.Spec.Pipeline, built)
	}
	return composition, nil
}

func (s Step) build() (xpv1.PipelineStep, error) {
	if s.Name == "" {
		return xpv1.PipelineStep{}, errors.New("a step needs a name")
	}
	function, err := s.function()
	if err != nil {
		return xpv1.PipelineStep{}, err
	}
	built := xpv1.PipelineStep{Step: s.Name, FunctionRef: xpv1.FunctionReference{Name: function}}
	raw, err := json.Marshal(s.Input)
	if err != nil || string(raw) == "null" {
		return built, err
	}
	var kind metav1.TypeMeta
	if json.Unmarshal(raw, &kind) != nil || kind.APIVersion == "" || kind.Kind == "" {
		return built, errors.New("its input needs an apiVersion and a kind, or the API server rejects the Composition")
	}
	built.Input = &runtime.RawExtension{Raw: raw}
	return built, nil
}

func (s Step) function() (string, error) {
	if s.FunctionName != "" {
		return s.FunctionName, nil
	}
	return FunctionName(s.Package)
}

// Dependency is a package that Crossplane installs before a Configuration.
type Dependency struct {
	// Kind is KindProvider, KindConfiguration, or "" for a function.
	Kind             string
	Package, Version string
}

// Dependencies returns each function of the steps once, in order of first use. A missing version means any.
// Two versions of one function, or two functions that Crossplane would give one name, are a *StepError.
func Dependencies(steps []Step) ([]Dependency, error) {
	var dependencies []Dependency
	users := map[string]Step{}
	for i, step := range steps {
		if step.Package == "" {
			continue
		}
		step.Version = cmp.Or(step.Version, AnyVersion)
		fail := func(err error) error { return &StepError{Index: i, Name: step.Name, Err: err} }
		repo, err := Repository(step.Package)
		if err = cmp.Or(err, CheckVersion(step.Version)); err != nil {
			return nil, fail(err)
		}
		switch first, used := users[ObjectName(repo)]; {
		case !used:
			users[ObjectName(repo)] = step
			dependencies = append(dependencies, Dependency{Package: step.Package, Version: step.Version})
		case first.Package != step.Package:
			return nil, fail(fmt.Errorf("%s and %s of step %q would both be installed as the Function %q", step.Package, first.Package, first.Name, ObjectName(repo)))
		case first.Version != step.Version:
			return nil, fail(fmt.Errorf("it needs %s at %q, but step %q needs it at %q; give both the same version", step.Package, step.Version, first.Name, first.Version))
		}
	}
	return dependencies, nil
}

// AnyVersion is the range that every release is in.
const AnyVersion = ">=v0.0.0"
