package review

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/project/discover"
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
	// Last is set where the head has no Composition of its kind.
	Last bool
}

// earlierOf returns what a target of the head was.
func (l Lineage) earlierOf(head discover.Target) (discover.Target, bool) {
	i := slices.IndexFunc(l.Pairs, func(pair Pair) bool { return pair.Head.Identity() == head.Identity() })
	if i < 0 {
		return discover.Target{}, false
	}
	return l.Pairs[i].Earlier, true
}

// earlier returns the base's targets that the head has a successor for.
func (l Lineage) earlier() []discover.Target {
	var all []discover.Target
	for _, pair := range l.Pairs {
		all = append(all, pair.Earlier)
	}
	return all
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
		if sources.XRD != nil || sources.Composition != nil {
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
		last := !slices.ContainsFunc(head, func(is side) bool { return is.kind == was.kind && is.hasComposition })
		if was.hasComposition || !keepsXRD {
			lineage.Gone = append(lineage.Gone, Gone{Target: was.Target, KeepsXRD: keepsXRD, Last: last})
		}
	}
	return lineage
}

// traceFolder pairs the targets with the Compositions of a base that is a folder.
func (b *Base) traceFolder() {
	b.lineage = trace(sides(discover.Compositions(b.run.Root), b.run.Root), sides(b.Targets, b.head.Root))
}

func isComposition(t discover.Target) bool { return t.Format == discover.Composition }
