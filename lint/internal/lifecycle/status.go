package lifecycle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
)

// moment is the time of everything that is made up.
const moment = "2024-01-01T00:00:00Z"

func isCustom(o *simulate.Object) bool { return o.Kind.Status != apiserver.BuiltIn }

// justCreated returns the object as the API server has it before any controller has seen it.
func justCreated(o *simulate.Object) renderer.Object {
	if o.Verdict.Stored != nil {
		return o.Verdict.Stored.Object()
	}
	object := apply.Normalize(o.Sent)
	set(object, []string{"metadata", "generation"}, int64(1))
	return object
}

func condition(name, status, reason string) renderer.Object {
	return renderer.Object{"type": name, "status": status, "reason": reason, "message": "", "lastTransitionTime": moment}
}

func conditions(status string, types ...string) []any {
	var list []any
	for _, name := range types {
		list = append(list, condition(name, status, name))
	}
	return list
}

func withStatus(object, status renderer.Object) renderer.Object {
	object = apply.Normalize(object)
	object["status"] = apply.Normalize(status)
	return object
}

// healthy returns the object as it is when all is well.
func (l *life) healthy(o *simulate.Object, created renderer.Object) renderer.Object {
	if !isCustom(o) {
		well, _ := builtInStatus(o.GroupKind.Kind, created)
		if well == nil {
			return created
		}
		object := withStatus(created, well)
		switch o.GroupKind.Kind {
		case "Deployment":
			set(object, []string{"metadata", "annotations", "deployment.kubernetes.io/revision"}, "1")
		case "PersistentVolumeClaim":
			set(object, []string{"spec", "volumeName"}, "pvc-1")
		}
		return object
	}
	// Nobody knows a custom kind's status, so it gets what a fixture shows and what the module reads.
	object := withStatus(created, l.fixtureStatus(o.Key))
	status := object["status"].(renderer.Object)
	status["conditions"] = conditions("True", l.conditionTypes(o, "Ready", "Synced", "Available", "Established")...)
	if _, declared, _ := l.Declared(o.GroupKind); declared.Readiness != nil && declared.Readiness.Path != "" {
		set(object, strings.Split(strings.TrimPrefix(declared.Readiness.Path, "."), "."), declared.Readiness.Equals)
	}
	for _, path := range l.statusReads(o.Key) {
		if value := l.guess(path[len(path)-1]); value != nil && set(object, path, value) {
			l.guesses = append(l.guesses, fmt.Sprint(value))
		}
	}
	if _, has := status["observedGeneration"]; has {
		status["observedGeneration"] = int64(1)
	}
	return object
}

// set gives the object a value that it lacks, and reports whether it did. renderer.Any is a list's first item.
func set(object renderer.Object, path []string, value any) bool {
	next, has := object[path[0]]
	if has && len(path) > 1 {
		if items, _ := next.([]any); len(items) > 0 && path[1] == renderer.Any && len(path) > 2 {
			next, path = items[0], path[1:]
		}
		inner, ok := next.(renderer.Object)
		return ok && set(inner, path[1:], value)
	}
	for _, label := range slices.Backward(path[1:]) {
		if label == renderer.Any {
			value = []any{value}
		} else {
			value = renderer.Object{label: value}
		}
	}
	if has || path[0] == renderer.Any {
		return false
	}
	object[path[0]] = value
	return true
}

// unready returns a healthy object that has stopped being so, or nil for a kind that cannot.
func (l *life) unready(o *simulate.Object, healthy renderer.Object) renderer.Object {
	if !isCustom(o) {
		if _, unwell := builtInStatus(o.GroupKind.Kind, healthy); unwell != nil {
			return withStatus(healthy, unwell)
		}
		return nil
	}
	// What the object was given when it was made, such as an address or an ID, stays.
	object := apply.Normalize(healthy)
	status := object["status"].(renderer.Object)
	for _, condition := range status["conditions"].([]any) {
		condition.(renderer.Object)["status"] = "False"
	}
	fieldpath.Walk(status, func(_ fieldpath.Path, value any) bool {
		fields, _ := value.(renderer.Object)
		for name, field := range fields {
			_, isText := field.(string)
			switch _, isNumber := field.(int64); {
			case field == true && flagName.MatchString(name):
				fields[name] = false
			case isText && (name == "phase" || name == "state"):
				fields[name] = "Pending"
			case isNumber && (strings.HasPrefix(name, "ready") || strings.HasPrefix(name, "available")):
				fields[name] = int64(0)
			}
		}
		return true
	})
	return object
}
