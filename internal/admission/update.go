package admission

import (
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/fieldpath"
)

// blameUpdate marks the refusals that a create would not meet, and moves each from the
// frozen struct to the fields in it that changed.
func (e *Endpoint) blameUpdate(written map[string]any, over *Stored, refusals []Problem) []Problem {
	onCreate := e.apply(written, nil).Refusals
	changes := fieldpath.Diff(over.written, written)
	for i, p := range refusals {
		if slices.ContainsFunc(onCreate, func(c Problem) bool { return slices.Equal(c.Path, p.Path) }) {
			continue
		}
		p.Class = Immutable
		p.Message = strings.Replace(p.Message, "invalid value ", "cannot change to ", 1)
		if culprits := e.culprits(p, written, over, changes); len(culprits) > 0 {
			p.Path, p.Also = culprits[0], culprits[1:]
		}
		refusals[i] = p
	}
	return refusals
}

// maxTrials bounds the applies spent on telling the frozen fields of a struct from the free ones.
const maxTrials = 32

// culprits returns the changes below a refused path that are refused alone.
func (e *Endpoint) culprits(p Problem, written map[string]any, over *Stored, changes []fieldpath.Difference) []fieldpath.Path {
	var below, refused []fieldpath.Path
	for _, change := range changes {
		if !change.Path.HasPrefix(p.Path) || len(change.Path) == len(p.Path) {
			continue
		}
		if below = append(below, change.Path); len(below) > maxTrials {
			break
		}
		trial := Normalize(over.written)
		trial["apiVersion"] = written["apiVersion"]
		if applyChange(trial, change) && len(e.apply(trial, over).Refusals) > 0 {
			refused = append(refused, change.Path)
		}
	}
	if len(refused) == 0 {
		refused = below
	}
	// A field that is still written has a line to point at.
	slices.SortStableFunc(refused, func(a, b fieldpath.Path) int { return unwritten(a, written) - unwritten(b, written) })
	return refused
}

func unwritten(at fieldpath.Path, written map[string]any) int {
	if _, ok := at.Get(written); ok {
		return 0
	}
	return 1
}

func applyChange(object map[string]any, change fieldpath.Difference) bool {
	parentPath, last := change.Path[:len(change.Path)-1], change.Path[len(change.Path)-1]
	parent, _ := parentPath.Get(object)
	switch parent := parent.(type) {
	case map[string]any:
		if parent[last.Key] = change.New; change.Removed {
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
