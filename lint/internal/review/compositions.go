package review

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/internal/renderer/loader"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/affected"
	"github.com/cuegate/cuegate/lint/internal/review/compat"
)

// traceFolder pairs the targets with the Compositions of a base that is a folder.
func (b *Base) traceFolder() {
	b.lineage = trace(sides(discover.Compositions(b.run.Root), b.run.Root), sides(b.Targets, b.head.Root))
}

func isComposition(t discover.Target) bool { return t.Format == discover.Composition }

// exportCompositions copies the base's manifests, but for CRDs, and pairs the two sides. What the
// change does not touch is the same on both, so the head's index tells which files those are.
func (b *Base) exportCompositions(files []string) error {
	var wanted []string
	for _, change := range b.changes {
		if manifests.IsManifest(change.From) {
			wanted = append(wanted, change.From)
		}
	}
	reshaped := b.reshaped(files)
	wanted = append(wanted, reshaped...)
	if len(wanted) == 0 && !slices.ContainsFunc(b.Targets, isComposition) {
		return nil
	}
	head := discover.Compositions(b.head.Root)
	for _, target := range b.Targets {
		if isComposition(target) && !slices.ContainsFunc(head, func(known discover.Target) bool { return known.Identity() == target.Identity() }) {
			head = append(head, target)
		}
	}
	var named []string
	for _, target := range head {
		sources := target.Sources()
		sources.CRDs = nil
		for _, path := range append(sources.Files(), filepath.Join(target.Dir, "tests")) {
			if relative, err := b.repo.Rel(path); err == nil {
				wanted = append(wanted, relative)
			}
		}
		named = append(named, b.inBase(target).File)
	}
	if len(head)+len(reshaped) > 0 {
		wanted = append(wanted, slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !manifests.ShapesIndex(file) })...)
	}
	if err := b.repo.Export(b.head.Ctx, b.commit, b.run.Root, wanted...); err != nil {
		return err
	}
	base := discover.Compositions(b.run.Root, named...)
	b.lineage = trace(sides(base, b.run.Root), sides(head, b.head.Root))
	return b.exportTemplates(base)
}

// reshaped returns the files with a Composition, if the change may take one that it leaves as it is out of the index.
func (b *Base) reshaped(files []string) []string {
	if !slices.ContainsFunc(git.Paths(b.changes), manifests.ShapesIndex) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		if !manifests.IsManifest(file) || !manifests.MayHoldAPI(b.repo.Abs(file), nil) {
			return true
		}
		objects, _ := manifests.ReadFile(b.repo.Abs(file)) // it has just been read
		return !slices.ContainsFunc(objects, func(o *manifests.Object) bool { return o.Kind == manifests.CompositionKind })
	})
}

// exportTemplates copies the folders that may hold the template files of the base's Compositions.
func (b *Base) exportTemplates(base []discover.Target) error {
	var wanted []string
	for _, target := range base {
		for _, folder := range target.Sources().TemplateFolders() {
			wanted = append(wanted, filepath.ToSlash(rebase(folder, b.run.Root, "")))
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	return b.repo.Export(b.head.Ctx, b.commit, b.run.Root, wanted...)
}

// lostSource reports whether the change touches a file that a Composition was loaded from. The head
// does not know of one that is deleted.
func (b *Base) lostSource(head discover.Target) bool {
	earlier, found := b.lineage.earlierOf(head)
	if !found {
		return false
	}
	return slices.ContainsFunc(b.inHead(earlier).Sources().Files(), b.changed.Has)
}

// lostSibling reports whether the change removes another Composition of a target's kind, which an example may select.
func (b *Base) lostSibling(head discover.Target) bool {
	return isComposition(head) && slices.ContainsFunc(b.lineage.Gone, func(gone Gone) bool {
		return gone.Target.Sources().Kind == head.Sources().Kind
	})
}

// takesOver reports whether a module is left alone with an API whose last Composition the change removes.
// The module may be older than the change, and still takes the Composition's XRs only now.
func (b *Base) takesOver(head discover.Target) bool {
	return !isComposition(head) && slices.ContainsFunc(b.lineage.Gone, func(gone Gone) bool {
		kind := gone.Target.Sources().Kind
		return gone.Last && affected.NamesOf(head).Has(kind.Group, kind.Kind)
	})
}

// pairAcrossFormats returns the base's form of an API that is now written in another way.
func (b *Base) pairAcrossFormats(m *simulate.Module) (discover.Target, bool) {
	if m.XRD == nil {
		return discover.Target{}, false
	}
	var candidates []discover.Target
	if m.Format == discover.Composition {
		candidates = slices.DeleteFunc(slices.Clone(b.earlier), b.remains)
	} else {
		for _, gone := range b.lineage.Gone {
			if gone.Last {
				candidates = append(candidates, gone.Target)
			}
		}
	}
	i := slices.IndexFunc(candidates, func(t discover.Target) bool { return sameAPI(b.definition(t), m.XRD) })
	if i < 0 {
		return discover.Target{}, false
	}
	return candidates[i], true
}

// goneCompositions returns those under the run's paths that no module of another format has taken over.
func (b *Base) goneCompositions() []Gone {
	named := naming(b.head.Options.Paths...)
	return slices.DeleteFunc(slices.Clone(b.lineage.Gone), func(gone Gone) bool {
		return b.takenOver(gone.Target) || b.repo != nil && !named(b.inHead(gone.Target))
	})
}

// takenOver reports whether a module of another format now has the XRD of one of the base's Compositions.
func (b *Base) takenOver(gone discover.Target) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for head, earlier := range b.paired {
		if !isComposition(head) && isComposition(earlier) && earlier.Sources().Kind == gone.Sources().Kind {
			return true
		}
	}
	return false
}

// removedCompositions reports an XRD once, however many Compositions go with it.
func (b *Base) removedCompositions() []Removal {
	var removed []Removal
	for _, gone := range b.goneCompositions() {
		r := Removal{Target: b.inHead(gone.Target), Name: gone.Target.Object, Kind: gone.Target.Sources().Kind.String(), Acknowledged: b.Accepted()}
		r.Place = loader.Top(gone.Target)
		r.OnlyComposition = gone.KeepsXRD || gone.Target.Sources().XRD == nil
		if m, err := b.load(gone.Target); err == nil {
			r.Place = m.Top
			if !r.OnlyComposition {
				r.Place = m.XRD.APIPlace(nil)
			}
		}
		r.Place.File = rebase(r.Place.File, b.run.Root, b.head.Root)
		if at, found := b.hiddenAt(gone.Target); found {
			r.Place = at
			r.Hidden = true
		}
		if !slices.ContainsFunc(removed, func(other Removal) bool { return other.Place == r.Place }) {
			removed = append(removed, r)
		}
	}
	return removed
}

// typeRefChange returns the difference where a Composition keeps its name and is for another version.
func typeRefChange(old, head *simulate.Module) []compat.Difference {
	if old.Manifests == nil || head.Manifests == nil || old.Name != head.Name {
		return nil
	}
	was, is := old.Manifests.CompositionObject, head.Manifests.CompositionObject
	if was == nil || is == nil || manifests.ComposedKind(was) != manifests.ComposedKind(is) {
		return nil // another kind is a change of the XRD's identity
	}
	before, after := was.Field("spec", "compositeTypeRef", "apiVersion"), is.Field("spec", "compositeTypeRef", "apiVersion")
	if before.Text() == after.Text() || before.Text() != old.XRD.API.APIVersion() {
		return nil
	}
	return []compat.Difference{{
		Class: compat.Identity, Path: after.Path.String(), Place: is.Doc.Place(after.Path),
		Description: fmt.Sprintf("changes from %s to %s, but the API server refuses to change it in a Composition that exists, so this one needs a new name", before.Text(), after.Text()),
	}}
}

// lostXRD returns the difference where a Composition is left, and its XRD is deleted.
func lostXRD(earlier discover.Target, head *simulate.Module) []compat.Difference {
	if head.Manifests == nil || head.Manifests.XRD != nil || head.Manifests.Meant != nil || earlier.Sources().XRD == nil {
		return nil
	}
	kind := earlier.Sources().Kind
	if kind != head.Manifests.Kind {
		return nil
	}
	return []compat.Difference{{
		Class: compat.Unclassified, Path: kind.String(), Place: head.Top,
		Description: "loses its XRD from the repository; uninstalling that deletes every XR, and all that they compose",
	}}
}
