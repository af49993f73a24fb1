package lifecycle

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/schemapath"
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

// starting returns a managed resource as it is while its provider creates the external resource,
// and any other object as it was created.
func (l *life) starting(o *simulate.Object, created renderer.Object) renderer.Object {
	if _, isManaged := l.Managed(o); !isManaged || len(l.statusReads(o.Key)) == 0 {
		return created
	}
	return withStatus(created, renderer.Object{
		"atProvider": renderer.Object{},
		"conditions": []any{condition("Ready", "False", "Creating"), condition("Synced", "True", "ReconcileSuccess")},
	})
}

// healthy returns the object as it is when all is well.
func (l *life) healthy(o *simulate.Object, created renderer.Object) renderer.Object {
	if isCustom(o) {
		created = withStatus(created, l.fixtureStatus(o.Key))
	}
	return l.healthyWith(o, created, l.statusReads(o.Key))
}

func (l *life) healthyWith(o *simulate.Object, created renderer.Object, reads []renderer.Read) renderer.Object {
	if !isCustom(o) {
		return healthyBuiltIn(o.GroupKind.Kind, created)
	}
	object := apply.Normalize(created)
	status, _ := object["status"].(renderer.Object)
	if status == nil {
		status = renderer.Object{}
		object["status"] = status
	}
	types := slices.DeleteFunc(l.conditionTypes(o, "Ready", "Synced", "Available", "Established"), o.NeverReports)
	if len(types) > 0 {
		status["conditions"] = conditions("True", types...)
	}
	if _, declared, _ := l.Declared(o.GroupKind); declared.Readiness != nil && declared.Readiness.Path != "" {
		set(object, strings.Split(strings.TrimPrefix(declared.Readiness.Path, "."), "."), declared.Readiness.Equals)
	}
	if o.Wrapped != nil {
		depth := len(schemapath.ObservedManifest)
		set(object, schemapath.ObservedManifest, l.healthyWith(o.Wrapped, justCreated(o.Wrapped), statusReadsBelow(reads, depth)))
		reads = slices.DeleteFunc(slices.Clone(reads), func(read renderer.Read) bool {
			return len(read.Path) >= depth && slices.Equal(read.Path[:depth], schemapath.ObservedManifest)
		})
	}
	l.inventStatus(o, object, reads)
	if _, has := status["observedGeneration"]; has {
		status["observedGeneration"] = int64(1)
	}
	return object
}

func healthyBuiltIn(kind string, created renderer.Object) renderer.Object {
	well, _ := builtInStatus(kind, created)
	if well == nil {
		return created
	}
	object := withStatus(created, well)
	switch kind {
	case "Deployment":
		set(object, []string{"metadata", "annotations", "deployment.kubernetes.io/revision"}, "1")
	case "PersistentVolumeClaim":
		set(object, []string{"spec", "volumeName"}, "pvc-1")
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
	for _, condition := range fieldpath.Root(object).Items("status", "conditions") {
		if fields, isStruct := condition.Value.(renderer.Object); isStruct {
			fields["status"] = "False"
		}
	}
	fieldpath.Walk(object["status"], func(at fieldpath.Path, value any) bool {
		if len(at) > 0 && (at[len(at)-1].Key == "conditions" || at[len(at)-1].Key == "manifest") {
			return false
		}
		fields, _ := value.(renderer.Object)
		for name, field := range fields {
			_, isText := field.(string)
			_, isNumber := field.(int64)
			switch {
			case field == true && flagName.MatchString(name):
				fields[name] = false
			case isText && stateName.MatchString(name):
				fields[name] = "Pending"
			case isNumber && (strings.HasPrefix(name, "ready") || strings.HasPrefix(name, "available")):
				fields[name] = int64(0)
			}
		}
		return true
	})
	if manifest, isReported := observedManifest(object); isReported && o.Wrapped != nil {
		maps.Copy(manifest, l.unready(o.Wrapped, manifest))
	}
	return object
}

var stateName = regexp.MustCompile(`^(phase|state|status)$`)

// observedManifest returns the live form of the manifest that an observed Object wraps.
func observedManifest(object renderer.Object) (renderer.Object, bool) {
	manifest, isReported := fieldpath.Root(object).Get(schemapath.ObservedManifest...).Value.(renderer.Object)
	return manifest, isReported
}
