package pipeline

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var pipelineUnstable = &check.Rule{
	ID: "pipeline/unstable", Severity: lint.Warning,
	Summary: "A value changes on every reconcile",
	Doc: "A template runs again on every reconcile, so a random value, the clock or the order of `keys` rewrites the object without end. " +
		"A value that the template reads back from the observed object is not reported.",
	Remedy: "read the value back with getComposedResource once it exists, or derive it from the XR's uid; pipe `keys` through `sortAlpha`",
	Hooks:  check.Hooks{Enabled: isComposition, Module: checkStability},
}

func checkStability(p *check.Pass) error {
	const maxReplays = 8
	var renders []*simulate.Render
	for _, r := range slices.Concat(p.Renders(), seenRenders(p)) {
		if r.Err == nil && composition.OutcomeOf(r.Result).Volatile && !slices.Contains(renders, r) {
			renders = append(renders, r)
		}
	}
	for _, first := range renders[:min(len(renders), maxReplays)] {
		// The first reconcile may draw what the later ones keep.
		second := p.Render(first.Origin, nextInput(first))
		if second.Err != nil {
			continue
		}
		// The same cluster at two moments.
		in := nextInput(second)
		earlier := p.Render(first.Origin, in)
		in.Tick++
		later := p.Render(first.Origin, in)
		if earlier.Err == nil && later.Err == nil {
			compareReconciles(p, earlier, later)
		}
	}
	return nil
}

// nextInput returns that of the next reconcile, with all that a render has made in the cluster.
func nextInput(r *simulate.Render) renderer.Input {
	in := r.Input
	in.Tick++
	in.Status = r.Result.Status
	in.Observed = map[string]renderer.Object{}
	for _, o := range r.Objects() {
		stored := o.Sent
		if o.Verdict.Stored != nil {
			stored = o.Verdict.Stored.Object()
		}
		in.Observed[o.Key] = maps.Clone(stored)
		if status := r.Input.Observed[o.Key]["status"]; status != nil {
			in.Observed[o.Key]["status"] = status
		}
	}
	return in
}

func compareReconciles(p *check.Pass, earlier, later *simulate.Render) {
	report := func(path fieldpath.Path, f lint.Finding) {
		origin := composition.OutcomeOf(later.Result).Origin(path)
		if !origin.Unknown && !mayBeKept(p, origin.Reads) {
			f.Cause = "unstable"
			p.Report(f)
		}
	}
	for _, o := range later.Objects() {
		before := earlier.Object(o.Key)
		entry := fieldpath.New("resources", o.Key)
		if before == nil {
			if len(later.Objects()) == len(earlier.Objects()) {
				report(entry, lint.Finding{Place: o.KeyPlace(), Message: "the resource name changes on every reconcile, so the object is deleted and created again"})
			}
			continue
		}
		for _, d := range finding.FirstFew(fieldpath.Diff(before.Body, o.Body)) {
			// An object that exists keeps its name.
			if !d.Path.HasPrefix(compose.NamePath) && !d.Path.HasPrefix(fieldpath.New("metadata", "generateName")) {
				report(entry.Key("object").Join(d.Path), finding.About(o, d.Path, "%s changes on every reconcile", d.Path))
			}
		}
	}
	for _, d := range finding.FirstFew(fieldpath.Diff(earlier.Result.Status, later.Result.Status)) {
		path := fieldpath.New("status").Join(d.Path)
		message := fmt.Sprintf("the XR's %s changes on every reconcile, and each change starts another", path)
		report(path, lint.Finding{Place: later.Result.Place(path), Path: path.String(), Message: message})
	}
}

// mayBeKept reports whether a value may be read back from something that only a cluster would fill in.
func mayBeKept(p *check.Pass, reads [][]string) bool {
	if slices.ContainsFunc(reads, func(path []string) bool { return len(path) > 0 && path[0] == "context" }) {
		// An earlier step may have put anything that it reads there.
		for _, read := range compositionOf(p).Reads() {
			reads = slices.Concat(reads, read.Paths)
		}
	}
	return slices.ContainsFunc(reads, func(path []string) bool {
		below, _ := step.Below(path, step.ObservedPath...)
		_, isRequired := step.Below(path, step.RequiredPath...)
		return isRequired || slices.Contains(below, "status") || slices.Contains(path, "connectionDetails") || slices.Contains(path, step.ExtraResourcesKey)
	})
}
