package pipeline

import (
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var pipelineUnchecked = &check.Rule{
	ID: "pipeline/unchecked", Severity: lint.Notice,
	Summary: "A part of a pipeline cannot be evaluated offline",
	Doc: "A step's function is neither built in nor allowed to run in a container, or an EnvironmentConfig, a required resource or a template is not in the repository. " +
		"No rule reports a field that depends on it, or the absence of something that it may supply. All else is checked.",
	Remedy: "check that part with `crossplane render`",
	Hooks:  check.Hooks{Enabled: isComposition, Testing: true, Files: checkSkippedSteps, Render: checkGaps},
}

func reportGaps(p *check.Pass, gaps []renderer.Gap) {
	for _, gap := range gaps {
		p.Report(lint.Finding{Place: gap.Place, Message: gap.Message, Remedy: gap.Remedy, Cause: "gap"})
	}
}

func checkSkippedSteps(p *check.Pass) error {
	reportGaps(p, compositionOf(p).SkippedSteps())
	return nil
}

func checkGaps(p *check.Pass, r *simulate.Render) {
	// These renders are denied their required resources on purpose.
	if r.FirstPass || r.Generated && len(r.Input.Observed) > 0 {
		return
	}
	skipped := compositionOf(p).SkippedSteps()
	isSkipped := func(gap renderer.Gap) bool {
		return slices.ContainsFunc(skipped, func(other renderer.Gap) bool { return other.Place == gap.Place && other.Message == gap.Message })
	}
	reportGaps(p, slices.DeleteFunc(slices.Clone(r.Result.Gaps), isSkipped))
}

var pipelineMode = &check.Rule{
	ID: "pipeline/mode", Severity: lint.Notice,
	Summary: "The Composition is in mode: Resources",
	Doc:     "Crossplane 1 runs such a Composition itself, and it is checked as that version runs it. Crossplane 2 takes only pipelines.",
	Remedy:  "before you upgrade, convert it with `crossplane beta convert pipeline-composition` of Crossplane 1.20",
	Hooks: check.Hooks{Enabled: isComposition, Files: func(p *check.Pass) error {
		if compositionOf(p).Legacy() {
			p.Reportf(p.Renderer.Place(renderer.PartResources, nil), "Crossplane 2 rejects mode: Resources; this Composition is checked as Crossplane 1 runs it")
		}
		return nil
	}},
}

var pipelineVersion = &check.Rule{
	ID: "pipeline/version", Severity: lint.Notice,
	Summary: "A step uses something that its Function's version lacks",
	Doc: "A step is evaluated as one release of its function does it. Where the repository pins an older one that is known to lack " +
		"what the step uses, the cluster's result differs from the checked one.",
	Remedy: "upgrade the Function",
	Hooks:  check.Hooks{Enabled: isComposition, Files: checkVersions},
}

func checkVersions(p *check.Pass) error {
	for _, d := range compositionOf(p).Differences() {
		f := lint.Finding{
			Place:   d.Place,
			Message: fmt.Sprintf("the pinned %s of the function lacks %s; the step is checked as %s runs it", d.Pinned, d.Name, d.Checked),
			Remedy:  fmt.Sprintf("upgrade the Function to %s", d.Checked),
			Related: []lint.Related{{Place: d.Function.Place.Or(d.Place), Message: "the version is pinned here"}},
		}
		if d.Ignored {
			f.Message = fmt.Sprintf("the function has no field %s here; the pinned %s ignores it, and from %s on it is fatal", d.Name, d.Pinned, d.Since)
			f.Remedy = "rename the field, or remove it"
		}
		p.Report(f)
	}
	return nil
}
