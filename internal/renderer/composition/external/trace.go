package external

import (
	"cmp"
	"reflect"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// trace places a field on the step if the function changed it, and leaves all others to the earlier steps.
type trace struct {
	step *Step
	name string
	// before is the zero value for an object that the function added.
	before step.Desired
	object step.Object
	ready  renderer.Readiness
	// inDoubt is set where what the function wrote may rest on something that is not known offline.
	inDoubt bool
}

func (s *Step) traced(name string, before step.Desired, answer *fnv1.Resource, inDoubt bool) step.Desired {
	after := before
	after.Object = step.CarryObject(answer.GetResource().AsMap())
	after.Ready = cmp.Or(readiness[answer.GetReady()], renderer.Unspecified)
	after.Open = before.Open || inDoubt
	// The function may find any object ready once the cluster reports on it.
	after.LaterCheck = step.OwnCheck
	after.Trace = &trace{step: s, name: name, before: before, object: after.Object, ready: after.Ready, inDoubt: inDoubt}
	return after
}

func (t *trace) Origin(path fieldpath.Path) step.Origin {
	if t.before.Trace != nil && !t.changed(path) {
		return t.before.Trace.Origin(path)
	}
	at := t.place()
	origin := step.Origin{Value: at, Label: at, Computed: true, Unknown: t.inDoubt}
	if value, isText := valueAt(t.object, path).(string); isText {
		origin.Spelt = t.step.source().holds(step.Placeholder(value))
	}
	// What seems to change on every call may be read back from there in a cluster.
	if t.step.source().readsConnections() {
		origin.Reads = [][]string{slices.Concat(step.ObservedPath, []string{renderer.Any, "connectionDetails"})}
	}
	return origin
}

// changed reports whether the function set or removed the field. An absent field, and one that holds
// others, belong to whoever made the nearest mapping or list.
func (t *trace) changed(path fieldpath.Path) bool {
	for ; len(path) > 0; path = path[:len(path)-1] {
		was := valueAt(t.before.Object, path)
		is := valueAt(t.object, path)
		if was == nil && is == nil {
			continue
		}
		switch is.(type) {
		case step.Object, []any:
			return reflect.TypeOf(was) != reflect.TypeOf(is)
		}
		return !reflect.DeepEqual(step.Carry(was), is)
	}
	return false
}

func valueAt(object step.Object, path fieldpath.Path) any {
	value, _ := path.Get(object)
	return value
}

// place is where the step's input names the resource, or else its kind, or else the step.
func (t *trace) place() source.Place {
	text := t.step.source()
	return text.placeOfName(t.name).Or(text.placeOfName(fieldpath.Text(t.object, "kind"))).Or(t.step.place)
}

func (t *trace) NamePlace() source.Place {
	if t.before.Trace != nil {
		return t.before.Trace.NamePlace()
	}
	return t.place()
}

func (t *trace) ReadyPlace() source.Place {
	if t.before.Trace != nil && t.before.Ready == t.ready {
		return t.before.Trace.ReadyPlace()
	}
	return t.place()
}

func (t *trace) Check() step.Check { return step.OwnCheck }
