package lifecycle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/crossplane/managed"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/review"
)

// identityField is a field of the spec whose edit a provider cannot carry out in place.
type identityField struct {
	field  *specgen.Field
	object *simulate.Object
	path   fieldpath.Path
}

// noteIdentity finds the edits of an outcome that reach such a place. They are only worth a notice,
// so no render is spent on taking a group apart: the new value shows which edit it was.
func (p *player) noteIdentity(o *outcome) {
	for _, u := range o.updates {
		for _, path := range p.identityChanges(u) {
			value, _ := path.Get(u.New.Body)
			for _, e := range o.edits {
				reaches := len(o.edits) == 1 || e.old != nil && e.value != nil && strings.Contains(fmt.Sprint(value), fmt.Sprint(e.value))
				isKnown := slices.ContainsFunc(p.identity, func(known identityField) bool { return known.field == e.field })
				if reaches && !isKnown && e.kind != drop {
					p.identity = append(p.identity, identityField{field: e.field, object: u.New, path: path})
				}
			}
		}
	}
}

// identityChanges returns the changed fields that say which external resource an object stands for,
// or that its provider can change only by replacing it.
func (p *player) identityChanges(u *review.Update) []fieldpath.Path {
	if u.New == nil || !u.Existed() {
		return nil
	}
	var paths []fieldpath.Path
	if kind, isManaged := p.Managed(u.New); isManaged && !u.Replaces() {
		for _, change := range kind.Compare(u.Old.Sent, u.New.Sent) {
			if !change.Sometimes && (change.Effect == managed.Strands || change.Effect == managed.NeedsReplacement) {
				paths = append(paths, change.Path)
			}
		}
	}
	if u.Wrapped != nil {
		for _, key := range u.Wrapped.RenamedInManifest() {
			paths = append(paths, u.Wrapped.New.InResource(fieldpath.New("metadata", key)))
		}
	}
	return paths
}

func (p *player) reportIdentity() {
	if len(p.identity) == 0 {
		return
	}
	f := lint.Finding{Place: p.XRD.Place(p.identity[0].field.Path)}
	var names []string
	for _, known := range p.identity {
		names = append(names, known.field.String())
	}
	for _, known := range p.identity[:min(len(p.identity), 3)] {
		f.Related = append(f.Related, lint.Related{
			Place: known.object.Place(known.path), Message: fmt.Sprintf("%s reaches %s of %s", known.field, known.path, known.object),
		})
	}
	f.Message = fmt.Sprintf("%s can be edited, but a provider cannot make that change in place: it leaves the old resource behind, or stops syncing", finding.SomeOf(names))
	f.Remedy = p.Renderer.Word(renderer.Remedy{Kind: renderer.Immutable, Field: finding.SomeOf(names)})
	p.tell(RuleIdentity, f)
}
