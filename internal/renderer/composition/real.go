package composition

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// bindReal gives a stage its real function, and reports whether that is wanted and allowed.
func (c *Composition) bindReal(s *stage) bool {
	access := c.around.Access
	if access == nil {
		return false
	}
	function := c.around.Functions[s.Function].Function
	if s.builtin != nil && !access.Builtins {
		// A package of another name is a fork, or has templates built in.
		isOwnBuild := !strings.HasSuffix(function.Repository(), s.builtin.name)
		if !isOwnBuild || !access.Allows(function) {
			return false
		}
	}
	s.real = access.New(s.doc, function, s.withoutReal)
	return s.real != nil
}

func (s *stage) run(request *step.Request) (*step.Response, *renderer.Problem) {
	if s.real != nil {
		return s.real.Run(request)
	}
	return s.step.Run(request)
}

// withoutReal answers for a real function that turns out not to be at hand.
func (s *stage) withoutReal(request *step.Request, gap renderer.Gap) (*step.Response, *renderer.Problem) {
	if skipped, isForeign := s.step.(foreign); isForeign || s.step == nil {
		gap.Message += "; " + cmp.Or(skipped.consequence, uncheckedStep)
		return skipped.skip(request, gap), nil
	}
	gap.Message += "; it is evaluated in process instead"
	response, problem := s.step.Run(request)
	if response != nil {
		response.Gaps = append(slices.Clip(response.Gaps), gap)
	}
	return response, problem
}

// Effort charges a fixed price for each call of a real function, so that the search does not depend on the clock.
func (r reading) Effort(result *renderer.Result) int {
	const effortOfCall = 1000
	return OutcomeOf(result).Calls * effortOfCall
}
