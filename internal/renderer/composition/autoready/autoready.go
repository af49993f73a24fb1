// Package autoready does what function-auto-ready does: it marks as ready the resources that
// exist and look healthy.
package autoready

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// Version is the release of the function whose behaviour this is.
const Version = "v0.7.0"

// HealthChecksSince is the first release that knows Kubernetes' own kinds. Before it, only Ready=True counts.
const HealthChecksSince = "v0.6.0"

// Step is one use of the function.
type Step struct {
	// ConditionOnly makes it a release before HealthChecksSince.
	ConditionOnly bool
	// custom is where the input has health checks in CEL, or zero.
	custom source.Place
}

// New reads a step's input, whose Value may be nil.
func New(doc *yamlfile.Document) (*Step, []renderer.Problem) {
	var in struct {
		step.Header
		Checks     map[string]string `json:"celHealthCheckCustomization"`
		ChecksFrom string            `json:"celHealthCheckCustomizationFrom"`
	}
	if problems := step.Decode(doc, &in); len(problems) > 0 {
		return nil, problems
	}
	s := &Step{}
	if len(in.Checks) > 0 || in.ChecksFrom != "" {
		s.custom = doc.Place(nil)
	}
	return s, nil
}

// Run makes one call of the function.
func (s *Step) Run(request *step.Request) (*step.Response, *renderer.Problem) {
	response := &step.Response{State: request.Fork()}
	for name, resource := range response.Resources {
		observed := request.Observed[name]
		resource.LaterCheck = step.ConditionCheck
		if s.healthCheck(resource.Object) != nil {
			resource.LaterCheck = step.OwnCheck
		}
		if resource.Ready == renderer.Unspecified && s.isReady(observed) {
			resource.Ready = renderer.Ready
		}
		response.Resources[name] = resource
	}
	if !s.custom.IsZero() {
		response.ReadinessUnknown = true
		response.Gaps = append(response.Gaps, renderer.Gap{
			Place:   s.custom,
			Message: "health checks in CEL depend on the function's feature gate and are not run, so readiness is not checked",
		})
	}
	return response, nil
}

// HasHealthCheck reports whether the function asks more of an object's kind than Ready=True.
func (s *Step) HasHealthCheck(object step.Object) bool { return s.healthCheck(object) != nil }

// healthCheck returns that of an object's kind, or nil.
func (s *Step) healthCheck(object step.Object) func(fieldpath.Field) bool {
	if s.ConditionOnly {
		return nil
	}
	return checks[fieldpath.Text(object, "apiVersion")+" "+fieldpath.Text(object, "kind")]
}

func (s *Step) isReady(observed step.Object) bool {
	isHealthy := s.healthCheck(observed)
	return step.HasCondition(observed, "Ready", "True") || isHealthy != nil && isHealthy(fieldpath.Root(observed))
}

// Read adds nothing: the function reads only what every status has.
func (s *Step) Read(*step.Reading) {}
