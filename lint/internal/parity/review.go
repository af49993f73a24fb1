package parity

import (
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/review"
)

// Update returns what the difference does to a live object, or nil where it concerns none.
func (d *Difference) Update() *review.Update {
	if !d.Live || d.Kind != Removed && d.Kind != Changed {
		return nil
	}
	all := review.Updates(d.Before, d.After)
	i := slices.IndexFunc(all, func(u *review.Update) bool { return u.Old != nil && u.Old.Key == d.Key })
	if i < 0 {
		return nil
	}
	return all[i]
}

// Review adds to the effects of a change that rewrites an API in another format. The two texts
// share nothing, so no reader of the change can see what it alters.
func Review(old, head *simulate.Module, effects *review.Effects) {
	for _, d := range Compare(old, head).Differences {
		if u := d.Update(); u != nil {
			effects.Updates = append(effects.Updates, u)
		}
		switch {
		case d.Kind == Fails:
			effects.Failures = append(effects.Failures, d.After)
		case d.Kind == Rejected || d.Kind == Removed && d.Live:
			// The review of the XRD, or of the update, tells.
		default:
			_, at := d.Places()
			effects.Ported = append(effects.Ported, lint.Finding{
				Place: at, Resource: d.Key, Path: d.Path.String(), Spec: d.Spec(), Message: fmt.Sprintf("%s: %s", d.Circumstance(), d.Message()),
			})
		}
	}
}
