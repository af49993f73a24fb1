package review

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/internal/project/manifests"
)

// hiddenAt returns where the head still has a Composition that is no longer checked, under its old
// name or another: in the file that it was in, or in one that the change writes.
func (b *Base) hiddenAt(gone discover.Target) (source.Place, bool) {
	if b.repo == nil || gone.Sources().Composition == nil {
		return source.Place{}, false
	}
	own := filepath.ToSlash(rebase(gone.File, b.run.Root, ""))
	changes := append([]git.Change{{From: own, To: own}}, b.changes...)
	checked := slices.Concat(b.Targets, discover.Compositions(b.head.Root))
	checked = slices.DeleteFunc(checked, func(t discover.Target) bool { return slices.Contains(b.excluded, t) })
	for _, change := range changes {
		if change.To == "" || change.From != own && !mayBeManifest(change.To) {
			continue
		}
		// What the file held besides was not checked in the base either.
		others := compositionsIn(filepath.Join(b.run.Root, filepath.FromSlash(change.From)))
		others = slices.DeleteFunc(others, func(o *manifests.Object) bool { return change.From == own && o.Name == gone.Object })
		for _, o := range compositionsIn(b.repo.Abs(change.To)) {
			isOld := slices.ContainsFunc(others, func(other *manifests.Object) bool { return other.Name == o.Name })
			if !isOld && mayStandFor(o, gone) && !isChecked(o, change.From == own, checked) {
				return o.Place(), true
			}
		}
	}
	return source.Place{}, false
}

// mayBeManifest also takes the likes of composition.yaml.tmpl.
func mayBeManifest(file string) bool {
	return manifests.IsManifest(file) || manifests.IsManifest(strings.TrimSuffix(file, filepath.Ext(file)))
}

func compositionsIn(file string) []*manifests.Object {
	text, _ := source.ReadText(file) // either side may lack it
	if !bytes.Contains(text, []byte(manifests.CompositionKind.Kind)) {
		return nil
	}
	objects, _ := manifests.ReadFile(file) // it has just been read
	return slices.DeleteFunc(objects, func(o *manifests.Object) bool { return o.Kind != manifests.CompositionKind })
}

// mayStandFor reports whether an object has the name of a Composition, or may compose the same kind.
func mayStandFor(o *manifests.Object, gone discover.Target) bool {
	kind := manifests.ComposedKind(o)
	if o.Name == gone.Object || kind == gone.Sources().Kind {
		return true
	}
	isTemplate := o.Doc == nil || manifests.IsPlaceholder(kind.Group)
	return isTemplate && bytes.Contains(o.Text.Data, []byte(gone.Sources().Kind.Kind))
}

// isChecked reports whether an object is a Composition that is checked, or else a patch or a copy of one.
// In the file that the removed one was in, a namesake elsewhere does not count.
func isChecked(o *manifests.Object, inOwnFile bool, checked []discover.Target) bool {
	return slices.ContainsFunc(checked, func(t discover.Target) bool {
		return t.Object == o.Name && t.Sources().Composition != nil && (t.File == o.File || !inOwnFile)
	})
}
