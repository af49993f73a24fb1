package lifecycle

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// Stories play what follows the first apply: the reconciles until nothing changes (settle.go), an
// edit of the XR (edit.go), and a second XR (neighbour.go). They start from a few XRs that between
// them render every resource, and spend a fixed number of renders, so the outcome depends on the files alone.

// The rules under which stories are reported.
const (
	RuleEditRefused  = "lifecycle/edit-refused"
	RulePositional   = "lifecycle/positional-key"
	RuleEditDeletes  = "lifecycle/edit-deletes"
	RuleStaleKey     = "lifecycle/stale-key"
	RuleIdentity     = "lifecycle/identity-fields"
	RuleSharedObject = "lifecycle/shared-object"
	RuleSharedLabels = "lifecycle/shared-selector"
	RuleCycle        = "lifecycle/cycle"
	RuleRestless     = "lifecycle/never-settles"
	RuleClaimWait    = "lifecycle/claim-wait"
	RuleCopiedBack   = "lifecycle/copied-back"
	RuleIncomplete   = "lifecycle/incomplete"
)

// Story is a finding, with the reconciles that show it.
type Story struct {
	lint.Finding
	// Steps is empty where there is nothing to replay.
	Steps []Step
}

// Step is one reconcile of a story.
type Step struct {
	Render *simulate.Render
	// Wanted is the key of a resource that a correct API renders in this step, or "".
	Wanted string
}

// editRenders bounds the renders that are spent on edits, by the depth of the search.
var editRenders = map[string]int{lint.SearchDefault: 32, lint.SearchDeep: 256}

// slowRender is the effort above which a render counts twice.
const slowRender = 2500

// maxStarts bounds the XRs that stories start from, by the depth of the search.
var maxStarts = map[string]int{lint.SearchDefault: 3, lint.SearchDeep: 12}

// player plays the stories of one API.
type player struct {
	*simulate.Module
	hints *renderer.Hints
	space *specgen.Space
	// full is a spec with every field set, and two items in each list.
	full    renderer.Object
	stories []*Story

	// rendersLeft is for edits, and untried names the fields that it did not last for.
	rendersLeft int
	untried     map[string]bool
	// tried holds the edits that need not be made to another XR again.
	tried map[string]bool
	// isSingleton is set once the API has been told to allow for only one XR.
	isSingleton bool
	// identity holds the fields whose edit strands or replaces an external resource.
	identity []identityField
}

func newPlayer(m *simulate.Module) *player {
	return &player{
		Module: m, hints: m.Renderer.Reading().Hints(), rendersLeft: editRenders[m.Search()],
		untried: map[string]bool{}, tried: map[string]bool{},
	}
}

// Play returns the stories that end in harm. The module must have a gate.
// No value is made up for the fields at passedOn: the API server rejects most that an imported type admits.
func Play(m *simulate.Module, passedOn []fieldpath.Path) []*Story {
	p := newPlayer(m)
	starts := p.starts()
	if len(starts) == 0 {
		return nil
	}
	p.space = specgen.New(m.XRD.Spec, specgen.Options{Seeds: []specgen.Object{starts[0].Input.Spec}, Hints: p.hints})
	p.full = fullSpec(p.space, passedOn)
	if starts[0].Result != nil && m.Renderer.Reading().Effort(starts[0].Result) > slowRender {
		p.rendersLeft /= 2
	}
	p.playWrittenEdits()
	var grown *simulate.Render
	for i := 0; i < len(starts) && m.Run.Ctx.Err() == nil; i++ {
		settled := p.settle(starts[i])
		if settled == nil {
			continue
		}
		p.addNeighbours(starts[i])
		richer := p.editAll(settled, grown == nil)
		// What only a fuller XR has, such as a second item, is edited next.
		if richer != nil {
			grown = p.firstReconcile(richer)
			starts = slices.Insert(starts, i+1, grown)
		}
	}
	p.reportIdentity()
	p.reportUntried()
	return p.stories
}

// starts picks first reconciles that between them have the most resources, the fixtures' before generated ones.
func (p *player) starts() []*simulate.Render {
	var candidates []*simulate.Render
	for _, o := range p.Seen() {
		if last := len(candidates) - 1; (last < 0 || candidates[last] != o.Render) && isSound(o.Render) {
			candidates = append(candidates, o.Render)
		}
	}
	// A first pass lacks what its requirements find.
	candidates = slices.DeleteFunc(candidates, func(r *simulate.Render) bool { return r.FirstPass })
	covered := map[string]bool{}
	news := func(r *simulate.Render) int {
		count := 0
		for _, shape := range shapesOf(r) {
			if !covered[shape] {
				count++
			}
		}
		if count > 0 && !r.Generated {
			count += 1 << 20
		}
		return count
	}
	var starts []*simulate.Render
	for len(candidates) > 0 && len(starts) < maxStarts[p.Search()] {
		best := slices.MaxFunc(candidates, func(a, b *simulate.Render) int { return news(a) - news(b) })
		if news(best) == 0 {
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
	const mostOfAKind = 4
	var shapes []string
	counts := map[schema.GroupKind]int{}
	for _, o := range r.Objects() {
		kind := o.Unwrapped().GroupKind
		counts[kind]++
		shapes = append(shapes, fmt.Sprint(kind, min(counts[kind], mostOfAKind)))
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

// reconcile renders an input in the surroundings of another render.
func (p *player) reconcile(like *simulate.Render, in renderer.Input) *simulate.Render {
	in.Required = nil
	return p.Reconcile(simulate.Origin{Fixture: like.Fixture, File: like.File, Generated: true}, in, like.Cluster)
}

// tell records a story, unless one of the same rule and place is known.
func (p *player) tell(rule string, f lint.Finding, steps ...Step) {
	f.Rule, f.Cause = rule, cmp.Or(f.Cause, rule)
	if slices.ContainsFunc(p.stories, func(s *Story) bool { return s.Rule == rule && s.Place == f.Place && s.Cause == f.Cause }) {
		return
	}
	if len(steps) > 0 {
		first := steps[0].Render
		f.Fixture = first.Fixture
		if !p.isWritten(first.Input.Spec) {
			f.Spec = jsontext.Compact(p.Secrets.Mask(first.Input.Spec))
		}
	}
	p.stories = append(p.stories, &Story{Finding: f, Steps: steps})
}

func (p *player) isWritten(spec renderer.Object) bool {
	return slices.ContainsFunc(p.Renders(), func(r *simulate.Render) bool { return reflect.DeepEqual(r.Input.Spec, spec) })
}

func (p *player) reportUntried() {
	if len(p.untried) == 0 {
		return
	}
	fields := slices.Sorted(maps.Keys(p.untried))
	p.tell(RuleIncomplete, lint.Finding{
		Place:   p.XRD.Place(fieldpath.New("spec")),
		Message: fmt.Sprintf("edits of %s were not simulated, since the limit on renders was reached", finding.SomeOf(fields)),
	})
}
