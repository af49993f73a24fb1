package pipeline

import (
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/schemapath"
)

var pipelineUnknownSource = &check.Rule{
	ID: "pipeline/unknown-source", Severity: lint.Warning,
	Summary: "A template or a patch reads a field that never exists",
	Doc: "The API server drops what a schema does not declare. A patch from such a field is always skipped, and a template always finds it empty. " +
		"The XR is checked against its XRD, an observed resource against its schema, a resource name against those that are composed, and the environment for misspelt keys.",
	Remedy:      "read a field that exists or, if it is the XR's, declare it in the XRD",
	FollowsFrom: []string{"render/failed", "object/invalid"},
	Hooks:       check.Hooks{Enabled: isComposition, Module: checkSources},
}

// requestFields lists the fields of the parts of a function's request that are not objects themselves.
var requestFields = []struct{ path, fields []string }{
	{nil, []string{"context", "credentials", "desired", "input", "meta", "observed", "requiredResources", "requiredSchemas"}},
	{[]string{"observed"}, []string{"composite", "resources"}},
	{[]string{"desired"}, []string{"composite", "resources"}},
	{[]string{renderer.Any, "composite"}, entryFields},
	{[]string{renderer.Any, "resources", renderer.Any}, entryFields},
}

var entryFields = []string{"connectionDetails", "ready", "resource"}

func checkSources(p *check.Pass) error {
	observed := schemapath.NewObserved(p.Seen(), p.Renderer.Reading().ResourceKeys())
	renders := seenRenders(p)
	reported := map[string]bool{}
	for _, read := range compositionOf(p).Reads() {
		if !read.Certain {
			continue
		}
		fails := p.CausedOn(read.Place)
		if !fails {
			checkAwaitedValue(p, observed, read)
		}
		var lacks []*schemapath.Lack
		for _, path := range read.Paths {
			lacks = append(lacks, lackInRequest(p, observed, renders, path, read.Patch))
		}
		if slices.Contains(lacks, nil) {
			continue
		}
		if fails {
			p.Explain(read.Place, lacks[0].String())
			continue
		}
		// A template reads on from a variable, and that is no second fault. Each patch is its own.
		if reported[lacks[0].String()] && !read.Patch {
			continue
		}
		reported[lacks[0].String()] = true
		consequence := "the template reads a field that is never there: "
		if read.Patch {
			consequence = "this path never has a value: "
		}
		p.Report(lint.Finding{Place: read.Place, Path: step.Spell(lacks[0].Path), Message: consequence + lacks[0].String()})
	}
	return nil
}

// checkAwaitedValue reports a readiness check for a value that the field cannot have.
func checkAwaitedValue(p *check.Pass, observed *schemapath.Observed, read step.Read) {
	if read.Equals == nil {
		return
	}
	// NAME.resource...
	below, _ := step.Below(read.Paths[0], step.ObservedPath...)
	path := below[2:]
	if why := schemapath.NeverEquals(observed.Field(below[0], path), read.Equals); why != "" {
		p.Report(lint.Finding{
			Place: read.Place, Path: step.Spell(path), Remedy: "wait for a value that the field can have",
			Message: fmt.Sprintf("this check never passes, since %s is never %q: %s", step.Spell(path), read.Equals, why),
		})
	}
}

func lackInRequest(p *check.Pass, observed *schemapath.Observed, renders []*simulate.Render, path []string, isPatch bool) *schemapath.Lack {
	if below, isComposite := step.Below(path, step.CompositePath...); isComposite {
		return lackInComposite(p, below, isPatch)
	}
	if below, isEnvironment := step.Below(path, step.EnvironmentPath...); isEnvironment {
		if len(below) > 0 && !mayHaveEnvironment(p, renders) {
			return &schemapath.Lack{Path: below[:1], Owner: "the environment, which no step loads,"}
		}
		return lackInEnvironment(renders, below)
	}
	for _, part := range requestFields {
		depth := len(part.path)
		isState := depth == 0 || len(path) > 0 && (path[0] == "observed" || path[0] == "desired")
		isBelow := isState && len(path) > depth && step.Overlap(part.path, path)
		if isBelow && path[depth] != renderer.Any && !slices.Contains(part.fields, path[depth]) {
			return &schemapath.Lack{Path: path[:depth+1], Known: part.fields, Owner: "the function's request"}
		}
	}
	below, isObserved := step.Below(path, step.ObservedPath...)
	if !isObserved || len(below) == 0 {
		return nil
	}
	names := p.Renderer.Reading().ResourceKeys()
	if below[0] != renderer.Any && !slices.Contains(names, renderer.Any) && !slices.Contains(names, below[0]) && len(observed.Objects(below[0])) == 0 {
		return &schemapath.Lack{Path: path[:len(step.ObservedPath)+1], Known: names, Owner: "the function's request"}
	}
	if len(below) > 2 && below[1] == "resource" {
		return observed.Lack(below[0], below[2:])
	}
	return nil
}

// mayHaveEnvironment is true also where a fixture gives one, or a step could not be run.
func mayHaveEnvironment(p *check.Pass, renders []*simulate.Render) bool {
	return compositionOf(p).MayHaveEnvironment() || slices.ContainsFunc(renders, func(r *simulate.Render) bool {
		return !r.Generated && len(r.Input.Environment) > 0 || r.Result.IsPartial()
	})
}

// lackInEnvironment finds only what looks misspelt: an environment has no schema, and a
// Composition may well read a field that only some clusters set.
func lackInEnvironment(renders []*simulate.Render, path []string) *schemapath.Lack {
	if slices.Contains(path, renderer.Any) {
		return nil
	}
	var found *schemapath.Lack
	for _, r := range renders {
		outcome := composition.OutcomeOf(r.Result)
		isPending := slices.ContainsFunc(outcome.Pending, func(pending []string) bool { return step.Overlap(pending, path) })
		_, has := step.Lookup(outcome.Context[step.EnvironmentKey], path...)
		if has || isPending || outcome.Doubts(slices.Concat(step.EnvironmentPath, path), has) {
			return nil
		}
		for i, key := range path {
			parent, _ := step.Lookup(outcome.Context[step.EnvironmentKey], path[:i]...)
			known := fieldpath.Root(parent).Keys()
			if !slices.Contains(known, key) && suggest.Slip(key, known) != "" {
				found = &schemapath.Lack{Path: path[:i+1], Known: known, Owner: "the environment"}
			}
		}
	}
	return found
}
