package parity

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
	"github.com/cuegate/cuegate/lint/internal/lifecycle"
)

// outcome is what came of one trial.
type outcome struct {
	trial trial
	// found holds the first sighting of each difference, or the first that concerns a live object.
	found      map[identity]*Difference
	reconciles int
	gaps       []renderer.Gap
	blind      bool
}

func (o *outcome) add(d Difference) {
	d.trial = o.trial
	if known := o.found[d.identity()]; known == nil || d.Live && !known.Live {
		o.found[d.identity()] = &d
	}
}

// admit returns the input with the defaults of a side's CRD, or why that rejects it.
func admit(m *simulate.Module, in renderer.Input) (renderer.Input, []inputs.Refusal) {
	spec := renderer.Object{}
	maps.Copy(spec, in.Spec)
	if !m.XRD.IsWritten() {
		maps.DeleteFunc(spec, func(key string, _ any) bool { return renderer.Reserved(key) })
	}
	in.Namespace = cmp.Or(in.Namespace, inputs.DefaultNamespace)
	if m.XRD.API.Scope == contract.ScopeCluster && (m.XRD.Claim == nil || in.Unclaimed) {
		in.Namespace = ""
	}
	stored, refusals := m.Gate().Admit(inputs.Manifest(m.XRD.API, in.Name, in.Namespace, spec))
	in.Name = cmp.Or(in.Name, fieldpath.Text(stored, "metadata", "name"))
	in.Spec, _ = stored["spec"].(renderer.Object)
	return in, refusals
}

// withUID keeps each renderer from making up a UID of its own.
func withUID(in renderer.Input) renderer.Input {
	metadata := renderer.Object{"uid": "5e1f0a4c-7b3d-4c2e-9a61-0d8f3b7c2e19"}
	maps.Copy(metadata, in.Metadata)
	in.Metadata = metadata
	return in
}

// run gives one XR to both sides. One that the old side rejects shows nothing, since it cannot exist.
func (c *comparison) run(t trial) *outcome {
	o := &outcome{trial: t, found: map[identity]*Difference{}}
	stored, refusals := admit(c.old, withUID(t.input))
	if len(refusals) > 0 {
		return o
	}
	first := reconcile(c.old, t.origin, stored, t.cluster)
	if len(t.input.Observed) > 0 {
		c.handOver(o, first, stored.Spec, fmt.Sprintf("with the observed objects of fixture %q", t.origin.Fixture))
		return o
	}
	c.handOver(o, first, t.input.Spec, "as a new XR")
	if first.Err != nil {
		return o
	}
	for _, moment := range lifecycle.Moments(first, c.updated.Renderer, t.thorough) {
		// A status that was made up may not suit the old side, and then tells nothing.
		if moment.Render.Err == nil {
			c.handOver(o, moment.Render, stored.Spec, moment.When)
		}
	}
	return o
}

// handOver gives the new side the input of one of the old side's renders, with a spec.
func (c *comparison) handOver(o *outcome, before *simulate.Render, spec renderer.Object, when string) {
	in := c.inputLike(before)
	in.Spec = spec
	in, refusals := admit(c.updated, in)
	seen := Difference{when: when, Before: before, Live: len(in.Observed) > 0, updated: c.updated}
	if before.Err == nil {
		o.reconciles++
	}
	if len(refusals) > 0 {
		if before.Err == nil {
			seen.Kind = Rejected
			seen.Path = refusals[0].Path
			seen.Refusal = refusals[0]
			o.add(seen)
		}
		return
	}
	seen.After = reconcile(c.updated, before.Origin, in, before.Cluster)
	o.compare(seen)
}

// inputLike returns what the new side is given in the place of the old side's input.
func (c *comparison) inputLike(before *simulate.Render) renderer.Input {
	in := before.Input
	in.Required = nil
	// Both sides get the UID and the labels that Crossplane has given the XR. That of a claim has a name of its own.
	if before.Err == nil && before.Result.Composite != nil && c.updated.XRD.Claim == nil {
		in.Metadata = compose.UnclaimedMetadata(before.Result.Composite)
		if c.updated.XRD.API.Scope == contract.ScopeCluster {
			in.Name = before.Composite().Name
		}
	}
	// A module's environment comes from an earlier step, which is not run here.
	pipeline := c.updated.Renderer.Declarations().Pipeline
	loads := len(pipeline.EnvironmentConfigs)+len(pipeline.Before) > 0
	if old := composition.OutcomeOf(before.Result); old != nil && loads && len(in.Environment) == 0 {
		in.Environment = old.Environment()
	}
	return in
}

// reconcile renders once more with the status that a render gives, for a side that reads its own.
func reconcile(m *simulate.Module, origin simulate.Origin, in renderer.Input, cluster []renderer.Object) *simulate.Render {
	r := m.Reconcile(origin, in, cluster)
	if r.Err != nil || len(m.Renderer.Reading().Reads(renderer.Status)) == 0 || reflect.DeepEqual(r.Result.Status, in.Status) {
		return r
	}
	in.Status = r.Result.Status
	return m.Reconcile(origin, in, cluster)
}
