package lifecycle

import (
	"fmt"
	"reflect"
	"regexp"
	"sync"

	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/loss"
	"github.com/cuegate/cuegate/lint/internal/review"
)

var digits = regexp.MustCompile(`[0-9]+`)

// shifted returns the object that may have taken the place of a deleted one: it is of the same
// kind, and its key differs only in a number. It returns nil where that would do no harm.
func shifted(o *outcome, deleted *review.Update) *simulate.Object {
	unnumbered := func(key string) string { return digits.ReplaceAllString(key, "") }
	for _, now := range o.after.Objects() {
		was := o.before.Object(now.Key)
		if was == nil || now.GroupKind != deleted.Old.GroupKind || unnumbered(now.Key) != unnumbered(deleted.Old.Key) {
			continue
		}
		if loss.Of(deleted.Old) != "" || was.Name() != now.Name() {
			return now
		}
	}
	return nil
}

// tellPositionalKeys reports whether keys follow the positions in a list. They do if one key goes,
// whether the first item is removed or the last.
func (p *player) tellPositionalKeys(o *outcome, editor *simulate.Editor, after string) bool {
	e := o.edits[0]
	list := e.path[:len(e.path)-1]
	items, _ := list[1:].Get(o.before.Input.Spec)
	last := e
	last.path = list.Index(len(items.([]any)) - 1)
	withoutLast := sync.OnceValue(func() *simulate.Render {
		if spec := editor.Edit(edited(o.before.Input.Spec, []edit{last})); spec != nil {
			return p.reconcileWith(o.before, spec)
		}
		return nil
	})
	for _, u := range o.updates {
		if !u.Deletes() {
			continue
		}
		heir := shifted(o, u)
		if heir == nil || withoutLast() == nil || withoutLast().Err != nil || withoutLast().Object(u.Old.Key) != nil {
			continue
		}
		// Where it makes no difference which item goes, the list only says how many there are.
		if reflect.DeepEqual(withoutLast().Result.Resources, o.after.Result.Resources) {
			continue
		}
		p.tell(RulePositional, lint.Finding{
			Place: u.Old.KeyPlace(), Path: e.field.String(), Resource: u.Old.Key,
			Message: fmt.Sprintf("%sCrossplane deletes the last item's %s %q%s, and keeps the removed item's %q, because resource keys depend on list positions",
				after, u.Old.Unwrapped().GroupKind.Kind, u.Old.Unwrapped().Name(), loss.Of(u.Old), o.before.Object(heir.Key).Unwrapped().Name()),
		}, Step{o.before, ""}, Step{o.after, ""})
		return true
	}
	return false
}
