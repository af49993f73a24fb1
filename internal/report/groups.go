package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cuegate/cuegate/lint"
)

// group is one change, and the objects that it is made to.
type group struct {
	action  string
	objects []lint.ObjectChange
	fields  []lint.FieldChange
}

// minGroup is the number of objects from which one change to them all is shown once.
const minGroup = 3

// groups returns a module's object changes, with each field change that many objects share shown
// once, and many created or deleted objects of one kind as one.
func groups(objects []lint.ObjectChange) []group {
	sharing := map[lint.FieldChange][]int{}
	alike := map[[2]string][]int{}
	for i, object := range objects {
		for _, field := range object.Fields {
			sharing[field] = append(sharing[field], i)
		}
		if len(object.Fields) == 0 {
			id := [2]string{object.Action, object.Kind}
			alike[id] = append(alike[id], i)
		}
	}

	var all []group
	index := map[string]int{}
	// groupOf returns the group of an object and the others that share a change with it.
	groupOf := func(own int, members []int) *group {
		if len(members) < minGroup {
			members = []int{own}
		}
		id := fmt.Sprint(members)
		if _, exists := index[id]; !exists {
			index[id] = len(all)
			g := group{action: objects[own].Action}
			for _, i := range members {
				g.objects = append(g.objects, objects[i])
			}
			all = append(all, g)
		}
		return &all[index[id]]
	}
	for i, object := range objects {
		if len(object.Fields) == 0 {
			groupOf(i, alike[[2]string{object.Action, object.Kind}])
		}
		for _, field := range object.Fields {
			g := groupOf(i, sharing[field])
			if !slices.Contains(g.fields, field) {
				g.fields = append(g.fields, field)
			}
		}
	}
	return all
}

// maxNamed bounds the resource keys that one line names.
const maxNamed = 5

// objectsText names one object in full, and several by their keys.
func objectsText(objects []lint.ObjectChange) string {
	if len(objects) == 1 {
		return objectText(objects[0])
	}
	noun := objects[0].Kind + " objects"
	var keys []string
	for _, object := range objects {
		keys = append(keys, strconv.Quote(object.Resource))
		if object.Kind != objects[0].Kind {
			noun = "objects"
		}
	}
	list := strings.Join(keys[:min(len(keys), maxNamed)], ", ")
	if len(keys) > maxNamed {
		list += fmt.Sprintf(" and %d more", len(keys)-maxNamed)
	}
	return fmt.Sprintf("%d %s (resources %s)", len(objects), noun, list)
}

var riskTexts = map[string]string{
	lint.Destroyed:  "destroyed",
	lint.Stranded:   "left behind",
	lint.Unreplaced: "needs replacing",
}

// atRisk returns the objects that a change puts at one risk: each alone if they are few, else together.
func atRisk(changes *lint.Changes, risk string) [][]lint.ObjectChange {
	objects := slices.DeleteFunc(slices.Clone(changes.Objects), func(object lint.ObjectChange) bool { return object.Risk != risk })
	if len(objects) > maxNamed {
		return [][]lint.ObjectChange{objects}
	}
	return slices.Collect(slices.Chunk(objects, 1))
}
