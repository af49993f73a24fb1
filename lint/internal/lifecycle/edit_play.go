package lifecycle

import (
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint/internal/review"
)

// Most edits do no harm, so all of one kind are made at once, in one render. Only a group that
// shows something, or that the XRD or the render rejects, is halved until one edit is left.

// editAll plays the edits of a settled XR. With grow, it returns the render after the most additions that work, or nil.
func (p *player) editAll(settled *simulate.Render, grow bool) (grown *simulate.Render) {
	editor := p.Gate().Editor(settled.Input)
	if editor == nil {
		return nil
	}
	groups := make([][]edit, editKinds)
	for _, e := range p.editsOf(settled.Input.Spec, false) {
		key := fmt.Sprint(e.field, e.kind)
		// A value may reach other objects in another XR, and costs no render of its own.
		if !p.tried[key] || e.kind == change && !p.isTold(e.field) {
			groups[e.kind] = append(groups[e.kind], e)
		}
		p.tried[key] = true
	}
	for len(groups) > 0 && p.Run.Ctx.Err() == nil {
		outcomes := p.playGroups(settled, editor, groups)
		groups = nil
		for _, outcome := range outcomes {
			if grow && grown == nil && outcome.edits[0].kind == add && outcome.works() {
				grown = outcome.after
			}
			p.noteIdentity(outcome)
			half := len(outcome.edits) / 2
			switch {
			case outcome.works() && !p.isSuspect(outcome):
			case half > 0:
				groups = append(groups, outcome.edits[:half], outcome.edits[half:])
			case outcome.works():
				p.tellHarm(outcome, editor)
			}
		}
	}
	return grown
}

// outcome is what came of making some edits at once.
type outcome struct {
	edits  []edit
	before *simulate.Render
	// after is nil where the XRD rejects the edits.
	after   *simulate.Render
	updates []*review.Update
}

func (o *outcome) works() bool { return o.after != nil && isSound(o.after) }

func (p *player) playGroups(settled *simulate.Render, editor *simulate.Editor, groups [][]edit) []*outcome {
	var outcomes []*outcome
	var specs []renderer.Object
	for _, edits := range groups {
		if len(edits) == 0 {
			continue
		}
		spec := editor.Edit(edited(settled.Input.Spec, edits))
		if spec != nil && p.rendersLeft <= 0 {
			for _, e := range edits {
				p.untried[e.field.String()] = true
			}
			continue
		}
		if spec != nil {
			p.rendersLeft--
		}
		outcomes = append(outcomes, &outcome{edits: edits, before: settled})
		specs = append(specs, spec)
	}
	p.Run.Parallel(len(outcomes), func(i int) {
		if specs[i] != nil {
			outcomes[i].after = p.reconcileWith(settled, specs[i])
			outcomes[i].compare()
		}
	})
	return outcomes
}

func (p *player) reconcileWith(settled *simulate.Render, spec renderer.Object) *simulate.Render {
	in := settled.Input
	in.Spec = spec
	return p.reconcile(settled, in)
}

func (o *outcome) compare() {
	if !o.works() {
		return
	}
	for _, u := range review.Updates(o.before, o.after) {
		unknown := fieldpath.New("resources")
		if u.New != nil {
			unknown = unknown.Key(u.New.Key, "object")
		}
		if u.Old != nil && !o.after.Result.IsUnknown(unknown) {
			o.updates = append(o.updates, u)
		}
	}
}

func (p *player) isTold(f *specgen.Field) bool {
	return slices.ContainsFunc(p.stories, func(s *Story) bool { return s.Path == f.String() })
}
