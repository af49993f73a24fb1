package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/rules/contract"
)

var renderFailed = &check.Rule{
	ID: "render/failed", Severity: lint.Error,
	Summary: "The render fails, or leaves a value that is not concrete",
	Doc: "The function returns a fatal result, and nothing is applied. Each fixture that expects success is also rendered as a new XR's " +
		"first reconcile, with nothing observed and every requirement empty: an API that fails there never gets further.",
	Remedy:     "give the field one concrete value, and guard reads of what may be absent with `if x != _|_`",
	YAMLRemedy: "change the step to handle this XR, or reject such an XR in the XRD's schema",
	Hooks:      check.Hooks{Testing: true, Failure: checkFailure},
}

func checkFailure(p *check.Pass, r *simulate.Render) {
	if module, isCUE := cuerule.Of(p); isCUE {
		checkCUEFailure(module, r)
		return
	}
	if r.Err.Stage == renderer.StageLoad && !p.Options.FixturesOnly {
		return // pipeline/input says why
	}
	for _, problem := range r.Err.Problems {
		f := finding.OfProblem(problem)
		switch {
		case problem.Deliberate:
			f.Message = "the Composition rejects this input: " + f.Message
			f.Remedy = "change the input, or expect the rejection in a fixture's error.txt section"
		case r.FirstPass:
			f.Message = "on the first reconcile, with nothing observed yet: " + f.Message
		}
		f.Remedy = cmp.Or(f.Remedy, "change the step to handle this XR, or reject such an XR in the XRD's schema")
		p.Report(inStep(r, f))
	}
}

func inStep(r *simulate.Render, f lint.Finding) lint.Finding {
	if r.Step > 0 {
		f.Message = fmt.Sprintf("in step %d: %s", r.Step, f.Message)
	}
	return f
}

func checkCUEFailure(p *cuerule.Pass, r *simulate.Render) {
	if r.Err.Stage == renderer.StageLoad && !p.Options.FixturesOnly {
		return // there is no out, and contract/unknown-key says where it went
	}
	var impure []lint.Finding
	if r.Err.Stage == renderer.StageRequirements {
		impure = contract.Impurities(p)
	}
	firstUnobserved := slices.IndexFunc(r.Err.Problems, isUnobserved)
	for i, problem := range r.Err.Problems {
		if isUnobserved(problem) && i > firstUnobserved {
			continue // one line mends them all
		}
		f := finding.OfProblem(problem)
		switch {
		case isUnobserved(problem):
			f.Remedy = "write that line once, beside out; it serves every readiness rule"
		case len(impure) > 0:
			f.Place = impure[0].Place
			f.Message = impure[0].Message + ": " + f.Message
			f.Remedy = contract.PurityRemedy
		case lacksNamespace(p, r, problem):
			f.Message = "#API.scope is Cluster, so the XR has no namespace: " + f.Message
			f.Remedy = "take the namespace from a field of #Spec and drop it from out.input.metadata, or make the scope Namespaced"
		case problem.Code == renderer.MisspeltKey:
			f.Remedy = "rename the field, or remove it"
		case problem.Code == renderer.MissingKey:
			f.Remedy = "write each resource as out: resources: KEY: object: {...}"
		case problem.Code == renderer.BadMessage:
			f.Remedy = `write conditions: TYPE: {status: true, reason: "Reason"} with a type of your own, or events: REASON: {message: "text"}`
		case r.FirstPass:
			f.Message = "on the first reconcile, with nothing observed or delivered yet, the render fails: " + f.Message
			f.Remedy = "guard the read: observedResources starts empty, and so does each list of requiredResources"
		case problem.Deliberate:
			f.Message, f.Remedy = "the module rejects this input: "+f.Message, "change the input, or expect the rejection in an error.txt section"
		case problem.Unfit:
			f.Remedy = "if the value comes from the XR, put the same constraint on its field in #Spec"
		case r.Err.Stage == renderer.StageInput:
			f.Message = "out.input rejects what the function is given: " + f.Message
			f.Remedy = "give the field a default or make it optional, or supply it in the fixture; end a struct with ... to let other fields pass"
		case r.Err.Stage == renderer.StageRequirements:
			f.Remedy = "give each selector apiVersion, kind, and one of matchName and matchLabels, from spec, metadata and environment alone"
		}
		p.Report(inStep(r, f))
	}
}

func isUnobserved(problem renderer.Problem) bool {
	return problem.Code == renderer.Unobserved
}

// lacksNamespace reports whether a render fails because it demands or reads the namespace of a
// cluster-scoped composite.
func lacksNamespace(p *cuerule.Pass, r *simulate.Render, problem renderer.Problem) bool {
	if r.Composite().Namespace != "" || problem.Deliberate {
		return false
	}
	return problem.Path.HasPrefix(fieldpath.New("input", "metadata", "namespace")) || problem.Field == "namespace" &&
		slices.ContainsFunc(p.Refs().Under(refs.Path{"out", "input", "metadata"}), func(use refs.Use) bool {
			return slices.Contains(use.Target, "namespace") && source.SameLine(locate.Node(use.Node), problem.Place)
		})
}
