package review

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/internal/renderer/loader"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/review/compat"
)

// Ordinary Compositions are paired by what a cluster knows them by: the Composition's name, and the
// kind that it composes. That needs no evaluation, so it is done once, when the base is opened.

// Lineage says what became of the base's ordinary Compositions, and of its XRDs that had none.
type Lineage struct {
	// Pairs have their Earlier in the base's folder.
	Pairs []Pair
	// Gone are the base's targets that no target of the head stands for.
	Gone []Gone
}

// Gone is a Composition or an XRD that only the base has.
type Gone struct {
	Target discover.Target
	// KeepsXRD is set where the head still has the XRD, so that only the Composition is removed.
	KeepsXRD bool
}

// earlierOf returns what a target of the head was.
func (l Lineage) earlierOf(head discover.Target) (discover.Target, bool) {
	i := slices.IndexFunc(l.Pairs, func(pair Pair) bool { return pair.Head.Identity() == head.Identity() })
	if i < 0 {
		return discover.Target{}, false
	}
	return l.Pairs[i].Earlier, true
}

// side is a target with what it is paired by. Its file is relative to its tree.
type side struct {
	discover.Target
	file           string
	kind           schema.GroupKind
	version        string
	hasComposition bool
}

func sides(targets []discover.Target, root string) []side {
	var all []side
	for _, target := range targets {
		sources := target.Sources()
		if len(sources.Templated) == 0 {
			all = append(all, side{Target: target, file: rebase(target.File, root, ""), kind: sources.Kind, version: sources.Version, hasComposition: sources.Composition != nil})
		}
	}
	return all
}

// likenesses are the ways in which two targets may be one, from the surest to the least sure.
var likenesses = []func(was, is side) bool{
	func(was, is side) bool { return was.Object == is.Object && was.kind == is.kind && was.file == is.file },
	func(was, is side) bool { return was.Object == is.Object && was.kind == is.kind },
	func(was, is side) bool { return was.Object == is.Object && was.hasComposition == is.hasComposition },
	func(was, is side) bool { return was.kind == is.kind && was.file == is.file },
	func(was, is side) bool { return was.kind == is.kind },
}

// trace pairs each of the base's targets with at most one of the head's.
func trace(base, head []side) Lineage {
	var lineage Lineage
	left, unpaired := slices.Clone(base), slices.Clone(head)
	var replaced []side
	for _, alike := range likenesses {
		var still []side
		for _, is := range unpaired {
			i := slices.IndexFunc(left, func(was side) bool { return alike(was, is) })
			if i < 0 {
				still = append(still, is)
				continue
			}
			lineage.Pairs = append(lineage.Pairs, Pair{Head: is.Target, Earlier: left[i].Target})
			// Another version needs a Composition of another name.
			if left[i].hasComposition && left[i].Object != is.Object && (!is.hasComposition || left[i].version == is.version) {
				replaced = append(replaced, left[i])
			}
			left = slices.Delete(left, i, i+1)
		}
		unpaired = still
	}
	for _, was := range slices.Concat(replaced, left) {
		keepsXRD := slices.ContainsFunc(head, func(is side) bool { return is.kind == was.kind })
		if was.hasComposition || !keepsXRD {
			lineage.Gone = append(lineage.Gone, Gone{Target: was.Target, KeepsXRD: keepsXRD})
		}
	}
	return lineage
}

// traceFolder pairs the targets with the Compositions of a base that is a folder.
func (b *Base) traceFolder() {
	head := slices.DeleteFunc(slices.Clone(b.Targets), func(t discover.Target) bool { return t.Format != discover.Composition })
	if len(head) > 0 {
		b.lineage = trace(sides(discover.Compositions(b.run.Root), b.run.Root), sides(head, b.head.Root))
	}
}

// exportCompositions copies the base's manifests, but for CRDs, and pairs the two sides. What the
// change does not touch is the same on both, so the head's index tells which files those are.
func (b *Base) exportCompositions(files []string) error {
	isComposition := func(t discover.Target) bool { return t.Format == discover.Composition }
	var wanted []string
	for _, change := range b.changes {
		if manifests.IsManifest(change.From) {
			wanted = append(wanted, change.From)
		}
	}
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
	if len(head) > 0 {
		wanted = append(wanted, slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !manifests.ShapesIndex(file) })...)
	}
	if err := b.repo.Export(b.head.Ctx, b.commit, b.run.Root, wanted...); err != nil {
		return err
	}
	base := discover.Compositions(b.run.Root, named...)
	b.lineage = trace(sides(base, b.run.Root), sides(head, b.head.Root))
	return b.exportTemplates(base, files)
}

// exportTemplates copies the folders that may hold the template files of the base's Compositions.
func (b *Base) exportTemplates(base []discover.Target, files []string) error {
	var wanted []string
	for _, target := range base {
		for _, folder := range target.Sources().TemplateFolders {
			for _, file := range files {
				if strings.Contains("/"+file, "/"+folder+"/") {
					wanted = append(wanted, file)
				}
			}
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	return b.repo.Export(b.head.Ctx, b.commit, b.run.Root, wanted...)
}

// pairAcrossFormats returns the base's form of an API that is now written in another way.
func (b *Base) pairAcrossFormats(m *simulate.Module) (discover.Target, bool) {
	var candidates []discover.Target
	if m.Format == discover.Composition {
		candidates = slices.DeleteFunc(slices.Clone(b.earlier), b.remains)
	} else {
		for _, gone := range b.lineage.Gone {
			if !gone.KeepsXRD {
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
	b.mu.Lock()
	defer b.mu.Unlock()
	var gone []Gone
	for _, one := range b.lineage.Gone {
		takenOver := false
		for head, earlier := range b.paired {
			takenOver = takenOver || head.Format != discover.Composition && earlier == one.Target
		}
		if !takenOver && (b.repo == nil || named(b.inHead(one.Target))) {
			gone = append(gone, one)
		}
	}
	return gone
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
