package lifecycle

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/loss"
	"github.com/cuegate/cuegate/lint/internal/review"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

// isSuspect reports whether one of an outcome's edits may have done harm.
func (p *player) isSuspect(o *outcome) bool {
	return slices.ContainsFunc(o.updates, func(u *review.Update) bool {
		if u.Deletes() {
			bySideEffect := func(e edit) bool { return deletesBySideEffect(e, u) }
			return o.edits[0].kind == drop && shifted(o, u) != nil || slices.ContainsFunc(o.edits, bySideEffect)
		}
		return len(refusalsOf(u)) > 0 || len(u.StaleKeys()) > 0
	})
}

// tellHarm tells the stories of a single edit.
func (p *player) tellHarm(o *outcome, editor *simulate.Editor) {
	e := o.edits[0]
	after := "after " + p.describe(e, o.before.Input.Spec) + ", "
	if e.kind == drop && p.tellPositionalKeys(o, editor, after) {
		return
	}
	for _, u := range o.updates {
		steps := []Step{{o.before, u.Old.Key}, {o.after, u.Old.Key}}
		if u.Deletes() {
			if deletesBySideEffect(e, u) {
				p.tell(RuleEditDeletes, p.aboutDeletion(e, u, after), steps...)
			}
			continue
		}
		if refusals := refusalsOf(u); len(refusals) > 0 {
			p.tell(RuleEditRefused, p.aboutRefusal(e, u.Inner().New, refusals[0], after), steps...)
		}
		if keys := u.StaleKeys(); len(keys) > 0 {
			secret := u.Inner().Old
			f := finding.About(secret, fieldpath.New("stringData", keys[0]), "")
			f.Message = fmt.Sprintf("%sthe key %s leaves the stringData of %s, but stays in the live Secret", after, keys[0], secret)
			p.tell(RuleStaleKey, f, steps...)
		}
	}
}

// refusalsOf leaves out a claim that shrinks: the user is told at once, and can undo it.
func refusalsOf(u *review.Update) []apiserver.Problem {
	u = u.Inner()
	size := fieldpath.New("spec", "resources", "requests", "storage")
	return slices.DeleteFunc(slices.Clone(u.Refusals), func(problem apiserver.Problem) bool {
		return u.New.GroupKind == workload.Claim && size.HasPrefix(problem.Path) && len(problem.Path) > 1
	})
}

func (p *player) aboutRefusal(e edit, o *simulate.Object, problem apiserver.Problem, after string) lint.Finding {
	return lint.Finding{
		Place: p.XRD.Place(e.field.Path), Path: e.field.String(), Resource: o.Key,
		Message: fmt.Sprintf("%sthe API server rejects the update of %s, and the old object stays: %s", after, o, problem),
		Remedy:  p.immutable(e) + ", or keep it out of " + cmp.Or(problem.Path.String(), "the object"),
		Related: []lint.Related{{Place: o.Place(problem.Path), Message: "it reaches the object here"}},
	}
}

func (p *player) immutable(e edit) string {
	return p.Renderer.Word(renderer.Remedy{Kind: renderer.Immutable, Field: e.field.String()})
}

// deletesBySideEffect tells a deletion that loses data from one that the user asked for, by
// switching a feature off or by removing or renaming an item.
func deletesBySideEffect(e edit, u *review.Update) bool {
	inMember := func(step fieldpath.Step) bool { return step.IsIndex || step.Key == "*" }
	if slices.ContainsFunc(e.field.Path, inMember) {
		return false
	}
	switch e.kind {
	case change:
	case add, choose, chooseAgain, switchOff:
		if u.Successor == nil {
			return false
		}
	default:
		return false
	}
	return loss.Of(u.Old) != ""
}

func (p *player) aboutDeletion(e edit, u *review.Update, after string) lint.Finding {
	f := lint.Finding{
		Place: u.Old.KeyPlace(), Path: e.field.String(), Resource: u.Old.Key,
		Message: fmt.Sprintf("%s%s is no longer rendered, so Crossplane deletes it%s", after, u.Old, loss.Of(u.Old)),
		Remedy:  "keep rendering it under the same key, or " + p.immutable(e),
		Related: []lint.Related{{Place: p.XRD.Place(e.field.Path), Message: e.field.String() + " is declared here"}},
	}
	if u.Successor != nil {
		f.Message = fmt.Sprintf("%s%s gets the key %q, so Crossplane deletes it%s", after, u.Old, u.Successor.Key, loss.Of(u.Old))
	}
	return f
}
