package apply

import (
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// blameUpdate marks the refusals that a create would not meet, and moves each from the
// frozen struct to the fields in it that changed.
func (e *Endpoint) blameUpdate(written Object, over *Stored, refusals []Problem) []Problem {
	onCreate := e.apply(written, nil).Refusals
	changes := fieldpath.Diff(over.written, written)
	var blamed []Problem
	for _, p := range refusals {
		if hasPath(onCreate, p.Path) {
			// The value is at fault, not its change.
			blamed = append(blamed, problemsAt(onCreate, p.Path)...)
			continue
		}
		p.Class = Immutable
		if culprits := e.culprits(p, written, over, changes); len(culprits) > 0 {
			p.Path, p.Also = culprits[0], culprits[1:]
		}
		blamed = append(blamed, p)
	}
	return blamed
}

// maxTrials bounds the applies spent on telling the frozen fields of a struct from the free ones.
const maxTrials = 32

// culprits returns the changes that bring on a refusal, unless its own field is the change.
func (e *Endpoint) culprits(p Problem, written Object, over *Stored, changes []fieldpath.Difference) []fieldpath.Path {
	var below []fieldpath.Difference
	for _, change := range changes {
		if p.Path.HasPrefix(change.Path) && isWritten(p.Path, written) {
			return nil
		}
		if change.Path.HasPrefix(p.Path) {
			below = append(below, change)
		}
	}
	suspects := below
	if len(below) == 0 {
		suspects = changes
	}
	var guilty []fieldpath.Difference
	for _, change := range suspects[:min(len(suspects), maxTrials)] {
		trial := Normalize(over.written)
		trial["apiVersion"] = written["apiVersion"]
		if applyChange(trial, change) && hasPath(e.apply(trial, over).Refusals, p.Path) {
			guilty = append(guilty, change)
		}
	}
	if len(guilty) == 0 {
		guilty = below
	}
	// A field that is still written has a line to point at, so it goes first.
	var kept, removed []fieldpath.Path
	for _, change := range guilty {
		if change.Removed {
			removed = append(removed, change.Path)
		} else {
			kept = append(kept, change.Path)
		}
	}
	return append(kept, removed...)
}

func hasPath(problems []Problem, at fieldpath.Path) bool {
	return slices.ContainsFunc(problems, func(p Problem) bool { return slices.Equal(p.Path, at) })
}

func problemsAt(problems []Problem, at fieldpath.Path) []Problem {
	return slices.DeleteFunc(slices.Clone(problems), func(p Problem) bool { return !slices.Equal(p.Path, at) })
}

func applyChange(object Object, change fieldpath.Difference) bool {
	parentPath, last := change.Path[:len(change.Path)-1], change.Path[len(change.Path)-1]
	parent, _ := parentPath.Get(object)
	switch parent := parent.(type) {
	case map[string]any:
		parent[last.Key] = change.New
		if change.Removed {
			delete(parent, last.Key)
		}
		return true
	case []any:
		switch {
		case change.Added:
			parent = append(parent, change.New)
		case change.Removed:
			parent = slices.Delete(parent, last.Index, last.Index+1)
		default:
			parent[last.Index] = change.New
		}
		return applyChange(object, fieldpath.Difference{Path: parentPath, New: parent})
	}
	return false
}
