package lifecycle

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

const (
	// maxRounds bounds the reconciles of one XR.
	maxRounds = 16
	// restlessRounds is how many reconciles in a row must change an object for it to count as never settling.
	restlessRounds = 10
)

// settle reconciles until a reconcile changes nothing, and returns that one. It returns nil where none does.
func (p *player) settle(first *simulate.Render) *simulate.Render {
	if first.Err != nil {
		return nil
	}
	if !Applies(p.Module, first.Cluster) {
		return first
	}
	w := p.newWorld(first)
	waiting := p.run(w, first)
	claims := w.pendingClaims()
	if waiting == nil || len(claims) == 0 {
		return waiting
	}
	w.bindsAtOnce = true
	bound := p.run(w, waiting)
	if bound != nil {
		p.findClaimWaits(claims, waiting, bound)
	}
	return bound
}

// run applies a render, and reconciles from there.
func (p *player) run(w *world, r *simulate.Render) *simulate.Render {
	// withdrawals holds, for each key, the render that had it and the next, which did not.
	withdrawals := map[string][2]*simulate.Render{}
	deletions, changesInARow := map[string]int{}, map[string]int{}
	w.apply(r)
	for range maxRounds {
		before := r
		r = w.reconcile()
		if r.Err != nil || p.findCopiedBack(before, r) {
			return nil // the search reports a render that fails
		}
		created, changed, deleted := w.apply(r)
		if len(created)+len(changed)+len(deleted) == 0 {
			return r
		}
		for _, key := range deleted {
			withdrawals[key] = [2]*simulate.Render{before, r}
			deletions[key]++
		}
		for _, key := range created {
			if deletions[key] > 1 {
				p.tellCycle(key, withdrawals[key][0], withdrawals[key][1])
				return nil
			}
		}
		maps.DeleteFunc(changesInARow, func(key string, _ int) bool { return !slices.Contains(changed, key) })
		for _, key := range changed {
			changesInARow[key]++
			if changesInARow[key] == restlessRounds {
				p.tellRestless(before.Object(key), r.Object(key))
				return nil
			}
		}
	}
	return nil
}

func (p *player) tellCycle(key string, with, without *simulate.Render) {
	o := with.Object(key)
	if o == nil || without.Result.IsUnknown(fieldpath.New("resources")) {
		return
	}
	p.tell(RuleCycle, lint.Finding{
		Place: o.KeyPlace(), Resource: key,
		Message: fmt.Sprintf("%s is left out once it exists, so Crossplane creates it, deletes it, and starts again", o),
		Remedy:  p.Renderer.Word(renderer.Remedy{Kind: renderer.KeepOnceObserved, Value: key}),
	}, Step{with, key}, Step{without, key})
}

func (p *player) tellRestless(old, o *simulate.Object) {
	differences := fieldpath.Diff(old.Body, o.Body)
	if len(differences) == 0 {
		return
	}
	// A real function's clock and randomness change even where the input does not. The rule on unstable values reports that.
	later := o.Render.Input
	later.Tick++
	if again := p.Module.Render(o.Render.Origin, later).Object(o.Key); again != nil && len(fieldpath.Diff(again.Body, o.Body)) > 0 {
		return
	}
	path := differences[0].Path
	f := finding.About(o, path, "%s changes in every reconcile, and each change starts the next one", path)
	p.tell(RuleRestless, f, Step{old.Render, o.Key}, Step{o.Render, o.Key})
}

var managedFieldsPath = fieldpath.New("metadata", "managedFields")

// findCopiedBack reports whether a render hands an object back with the server's record of it.
func (p *player) findCopiedBack(before, r *simulate.Render) (found bool) {
	for _, o := range simulate.WithWrapped(r.Objects()...) {
		if record, _ := managedFieldsPath.Get(o.Body); record == nil {
			continue
		}
		found = true
		f := finding.About(o, managedFieldsPath, "it is copied from a live object together with metadata.managedFields, so the API server rejects every apply of it")
		p.tell(RuleCopiedBack, f, Step{before, ""}, Step{r, o.Key})
	}
	return found
}

// findClaimWaits reports the consumers that appear only once their claim is bound.
func (p *player) findClaimWaits(claims []*simulate.Object, waiting, bound *simulate.Render) {
	for _, claim := range claims {
		for _, o := range bound.Objects() {
			if waiting.Object(o.Key) != nil || !mounts(workload.Of(o), workload.Of(claim)) {
				continue
			}
			p.tell(RuleClaimWait, lint.Finding{
				Place: o.KeyPlace(), Resource: o.Key,
				Message: fmt.Sprintf("%s is rendered only once %s is bound; with a WaitForFirstConsumer storage class the claim binds only once that pod exists, so both wait forever", o, claim),
				Related: []lint.Related{{Place: claim.KeyPlace(), Message: "the claim is rendered here"}},
			}, Step{waiting, o.Key}, Step{bound, o.Key})
			break
		}
	}
}

// Recreates reports whether Crossplane creates an object again after it has done its work and something else has deleted it.
func Recreates(o *simulate.Object) bool {
	m := o.Render.Module
	if !m.Renderer.Observes() {
		return true
	}
	p := newPlayer(m)
	first := p.firstReconcile(o.Render)
	if first.Err != nil {
		return false
	}
	w := p.newWorld(first)
	if p.run(w, first) == nil || w.objects[o.Key] == nil {
		return false
	}
	delete(w.objects, o.Key)
	return w.reconcile().Object(o.Key) != nil
}

// Follows reports whether a whole number in an object is rendered as whatever the live object has there.
func Follows(o *simulate.Object, path fieldpath.Path) bool {
	r := o.Render
	value, _ := path.Get(o.Body)
	number, _ := value.(int64)
	if !r.Module.Renderer.Observes() {
		return false
	}
	p := newPlayer(r.Module)
	w := p.newWorld(r)
	w.apply(r)
	in := r.Input
	in.Observed = w.observe()
	for _, object := range in.Observed {
		// The number may be read from the object, from its status, or from its autoscaler's.
		fieldpath.Walk(object, func(_ fieldpath.Path, value any) bool {
			fields, _ := value.(renderer.Object)
			for _, name := range []string{path[len(path)-1].Key, "desiredReplicas", "currentReplicas"} {
				if fields[name] != nil {
					fields[name] = number + 1
				}
			}
			return true
		})
	}
	now := p.reconcile(r, in).Object(o.Key)
	if now == nil {
		return false
	}
	value, _ = path.Get(now.Body)
	return value != number
}
