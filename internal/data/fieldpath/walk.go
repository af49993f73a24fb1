package fieldpath

import (
	"maps"
	"reflect"
	"slices"
)

// Walk visits every value of a document, parents first and keys in order. It goes below a
// value only where visit returns true.
func Walk(doc any, visit func(Path, any) bool) { walk(nil, doc, visit) }

func walk(at Path, doc any, visit func(Path, any) bool) {
	if !visit(at, doc) {
		return
	}
	switch doc := doc.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(doc)) {
			walk(at.Key(key), doc[key], visit)
		}
	case []any:
		for i, item := range doc {
			walk(at.Index(i), item, visit)
		}
	}
}

// Difference is one value that two documents disagree on.
type Difference struct {
	Path           Path
	Old, New       any
	Added, Removed bool
}

// Diff lists the differences between two documents, keys in order and lists by position.
// A value that only one side has is one difference, whatever its size.
func Diff(old, updated any) []Difference {
	var found []Difference
	diff(nil, old, updated, &found)
	return found
}

func diff(at Path, old, updated any, found *[]Difference) {
	child := func(at Path, old, updated any, inOld, inNew bool) {
		if inOld && inNew {
			diff(at, old, updated, found)
		} else {
			*found = append(*found, Difference{Path: at, Old: old, New: updated, Added: inNew, Removed: inOld})
		}
	}
	oldMap, oldIsMap := old.(map[string]any)
	newMap, newIsMap := updated.(map[string]any)
	oldList, oldIsList := old.([]any)
	newList, newIsList := updated.([]any)
	switch {
	case oldIsMap && newIsMap:
		keys := slices.AppendSeq(slices.Collect(maps.Keys(oldMap)), maps.Keys(newMap))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			a, inOld := oldMap[key]
			b, inNew := newMap[key]
			child(at.Key(key), a, b, inOld, inNew)
		}
	case oldIsList && newIsList:
		for i := range max(len(oldList), len(newList)) {
			a, inOld := Path(nil).Index(i).Get(oldList)
			b, inNew := Path(nil).Index(i).Get(newList)
			child(at.Index(i), a, b, inOld, inNew)
		}
	case !sameScalar(old, updated):
		*found = append(*found, Difference{Path: at, Old: old, New: updated})
	}
}

// sameScalar takes 2 and 2.0 for one value, as JSON does.
func sameScalar(a, b any) bool {
	if i, ok := a.(int64); ok {
		if f, ok := b.(float64); ok {
			return float64(i) == f
		}
	} else if _, ok := b.(int64); ok {
		return sameScalar(b, a)
	}
	return reflect.DeepEqual(a, b)
}
