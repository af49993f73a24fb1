package lifecycle

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// The rules under which stories are reported.
const (
	RuleEditRefused    = "lifecycle/edit-refused"
	RulePositional     = "lifecycle/positional-key"
	RuleEditDeletes    = "lifecycle/edit-deletes"
	RuleStaleKey       = "lifecycle/stale-key"
	RuleIdentity       = "lifecycle/identity-fields"
	RuleSharedObject   = "lifecycle/shared-object"
	RuleSharedSelector = "lifecycle/shared-selector"
	RuleCycle          = "lifecycle/cycle"
	RuleRestless       = "lifecycle/never-settles"
	RuleClaimWait      = "lifecycle/claim-wait"
	RuleMutualWait     = "lifecycle/mutual-wait"
	RuleCopiedBack     = "lifecycle/copied-back"
	RuleIncomplete     = "lifecycle/incomplete"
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
		p.findMutualWaits(m.Renders()) // they may be why nothing is rendered
		return p.stories
	}
	p.space = specgen.New(m.XRD.Spec, specgen.Options{Seeds: []specgen.Object{starts[0].Input.Spec}, Hints: p.hints})
	p.full = fullSpec(p.space, passedOn)
	if starts[0].Result != nil && m.Renderer.Reading().Effort(starts[0].Result) > slowRender {
		p.rendersLeft /= 2
	}
	p.playWrittenEdits()
	var grown *simulate.Render
	var allSettled []*simulate.Render
	for i := 0; i < len(starts) && m.Run.Ctx.Err() == nil; i++ {
		settled := p.settle(starts[i])
		if settled == nil {
			continue
		}
		allSettled = append(allSettled, settled)
		p.addNeighbours(starts[i])
		richer := p.editAll(settled, grown == nil)
		// What only a fuller XR has, such as a second item, is edited next.
		if richer != nil {
			grown = p.firstReconcile(richer)
			starts = slices.Insert(starts, i+1, grown)
		}
	}
	p.findMutualWaits(allSettled)
	p.reportIdentity()
	p.reportUntried()
	return p.stories
}

// reconcile renders an input in the surroundings of another render.
func (p *player) reconcile(like *simulate.Render, in renderer.Input) *simulate.Render {
	in.Required = nil
	return p.Reconcile(generatedLike(like), in, like.Cluster)
}

func generatedLike(r *simulate.Render) simulate.Origin {
	return simulate.Origin{Fixture: r.Fixture, File: r.File, Generated: true}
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
