package composition

import (
	"cmp"
	"fmt"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// harmless lists foreign functions that are known to leave composed objects as they are.
var harmless = map[identity]func(*step.State){
	{"function-extra-resources", "extra-resources.fn.crossplane.io"}:                func(s *step.State) { s.OpenContext() },
	{"function-sequencer", "sequencer.fn.crossplane.io"}:                            func(s *step.State) { s.ReadinessUnknown = true },
	{"function-status-transformer", "function-status-transformer.fn.crossplane.io"}: func(s *step.State) { s.Desired.Open = true },
}

const uncheckedStep = "what it composes, changes or passes on is not checked"

// foreign is a function that is not run.
type foreign struct {
	StepInfo
	// These say why it is not run, what goes unchecked, and how to have it run.
	cause, consequence, remedy string
	// touches records what it may change. It is nil where that is anything.
	touches func(xr renderer.Object, state *step.State)
	// addsNothing is set where it is known to compose no resource.
	addsNothing bool
}

func (c *Composition) newForeign(s *stage) foreign {
	installed := c.around.Functions[s.Function]
	f := foreign{StepInfo: s.StepInfo, cause: s.Function + " cannot be evaluated offline", consequence: uncheckedStep}
	if c.around.Access != nil {
		f.remedy = c.around.Access.HowToAllow(installed.Function)
	}
	for id, touches := range harmless {
		if id.is(s, installed) {
			f.touches = func(_ renderer.Object, state *step.State) { touches(state) }
			f.addsNothing = true
		}
	}
	if c.around.Generator == nil {
		return f
	}
	if standIn := c.around.Generator.StandIn(s.Name); standIn != nil {
		f.touches = standIn.Apply
		f.consequence = standIn.Consequence
		f.cause = cmp.Or(standIn.Cause, f.cause)
		f.remedy = cmp.Or(standIn.Remedy, f.remedy)
	}
	return f
}

// SkippedSteps returns the gaps that every render has, for the steps that are not run.
func (c *Composition) SkippedSteps() []renderer.Gap {
	var gaps []renderer.Gap
	for _, s := range c.stages {
		skipped, isForeign := s.step.(foreign)
		switch {
		case s.real != nil:
		case isForeign:
			gaps = append(gaps, skipped.gap())
		case s.builtin != nil && c.around.Access != nil && c.around.Access.Builtins:
			gaps = append(gaps, renderer.Gap{
				Place:   s.Place,
				Message: fmt.Sprintf("step %q is evaluated in process, since no image of %s is allowed", s.Name, s.Function),
				Remedy:  c.around.Access.HowToAllow(c.around.Functions[s.Function].Function),
			})
		}
	}
	return gaps
}

func (f foreign) gap() renderer.Gap {
	return renderer.Gap{
		Place:   f.Place,
		Message: fmt.Sprintf("step %q is not run, since %s; %s", f.Name, f.cause, f.consequence),
		Remedy:  f.remedy,
	}
}

func (f foreign) Run(request *step.Request) (*step.Response, *renderer.Problem) {
	return f.skip(request, f.gap()), nil
}

func (f foreign) skip(request *step.Request, gap renderer.Gap) *step.Response {
	if f.touches == nil {
		return request.Skip(gap)
	}
	response := &step.Response{State: request.Fork()}
	response.Gaps = append(response.Gaps, gap)
	f.touches(request.Composite, &response.State)
	return response
}

func (f foreign) Read(reading *step.Reading) {
	if !f.addsNothing {
		reading.Keys = append(reading.Keys, renderer.Any)
	}
}
