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
	type withdrawal struct{ with, without *simulate.Render }
	withdrawals := map[string]withdrawal{}
	deletions := map[string]int{}
	changesInARow := map[string]int{}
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
			withdrawals[key] = withdrawal{with: before, without: r}
			deletions[key]++
		}
		for _, key := range created {
			if deletions[key] > 1 {
				p.tellCycle(key, withdrawals[key].with, withdrawals[key].without)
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
