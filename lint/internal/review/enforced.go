package review

import (
	"fmt"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/review/compat"
)

// An XRD's enforcedCompositionRef moves every XR to that Composition, whichever it had.

func enforcedBy(m *simulate.Module) string {
	if ref := m.XRD.XRD.Spec.EnforcedCompositionRef; ref != nil {
		return ref.Name
	}
	return ""
}

// enforcedInstead returns the module that the XRs of head have after the change: the Composition that is newly enforced, or else head.
func (b *Base) enforcedInstead(old, head *simulate.Module) *simulate.Module {
	name := enforcedBy(head)
	if name == "" || name == head.Object || enforcedBy(old) != "" || !isComposition(head.Target) {
		return head
	}
	for _, target := range b.head.Named(head.XRD.API.Group, head.XRD.API.Kind) {
		if target.Object != name {
			continue
		}
		if enforced := b.head.Module(target); enforced.XRD != nil && enforced.Renderer != nil {
			head.Secrets.Include(enforced.Secrets)
			enforced.Secrets.Include(old.Secrets)
			return enforced
		}
	}
	return head // definition/selection reports the name
}

// enforcementChange returns the difference where another Composition is enforced than before.
func enforcementChange(old, head *simulate.Module) []compat.Difference {
	was, is := enforcedBy(old), enforcedBy(head)
	if was == "" || is == "" || was == is || head.Manifests == nil {
		return nil
	}
	path := fieldpath.New("spec", "enforcedCompositionRef", "name")
	return []compat.Difference{{
		Class: compat.Identity, Path: path.String(), Place: head.Manifests.XRDObject.Doc.Place(path),
		Description: fmt.Sprintf("changes from %q to %q, but the API server refuses to change it in an XRD that exists", was, is),
	}}
}
