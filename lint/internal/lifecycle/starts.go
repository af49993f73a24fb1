package lifecycle

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
)

// maxStarts bounds the XRs that stories start from, by the depth of the search.
var maxStarts = map[string]int{lint.SearchDefault: 3, lint.SearchDeep: 12}

// fixtureBonus puts a fixture before any generated XR.
const fixtureBonus = 1 << 20

// starts picks first reconciles that between them have the most resources, the fixtures' before generated ones.
func (p *player) starts() []*simulate.Render {
	var candidates []*simulate.Render
	for _, o := range p.Seen() {
		candidates = append(candidates, o.Render)
	}
	// A first pass lacks what its requirements find.
	candidates = slices.DeleteFunc(slices.Compact(candidates), func(r *simulate.Render) bool { return r.FirstPass || !isSound(r) })
	covered := map[string]bool{}
	score := func(r *simulate.Render) int {
		count := 0
		for _, shape := range shapesOf(r) {
			if !covered[shape] {
				count++
			}
		}
		if count > 0 && !r.Generated {
			count += fixtureBonus
		}
		return count
	}
	var starts []*simulate.Render
	for len(candidates) > 0 && len(starts) < maxStarts[p.Search()] {
		best := slices.MaxFunc(candidates, func(a, b *simulate.Render) int { return score(a) - score(b) })
		if score(best) == 0 {
			break
		}
		for _, shape := range shapesOf(best) {
			covered[shape] = true
		}
		starts = append(starts, p.firstReconcile(best))
	}
	return starts
}

// shapesOf names each object by its kind, and by how many of that kind come before it. Keys would
// not do, since they may be made from the spec.
func shapesOf(r *simulate.Render) []string {
	const maxOfAKind = 4
	var shapes []string
	counts := map[schema.GroupKind]int{}
	for _, o := range r.Objects() {
		kind := o.Unwrapped().GroupKind
		counts[kind]++
		shapes = append(shapes, fmt.Sprint(kind, min(counts[kind], maxOfAKind)))
	}
	return shapes
}

// isSound reports whether the cluster takes all of a render. Any other has a finding already.
func isSound(r *simulate.Render) bool {
	if r.Err != nil {
		return false
	}
	return !slices.ContainsFunc(simulate.WithWrapped(r.Objects()...), func(o *simulate.Object) bool {
		return len(o.Verdict.Refusals) > 0 && !r.Result.IsUnknown(fieldpath.New("resources", o.Key, "object"))
	})
}

// firstReconcile returns the render of the same XR with nothing observed.
func (p *player) firstReconcile(r *simulate.Render) *simulate.Render {
	if len(r.Input.Observed) == 0 {
		return r
	}
	in := r.Input
	in.Observed, in.Connections, in.Status = nil, nil, nil
	return p.reconcile(r, in)
}
