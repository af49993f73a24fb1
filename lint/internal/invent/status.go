package invent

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

// Moment is the time of everything that is made up.
const Moment = "2024-01-01T00:00:00Z"

// IsCustom reports whether an object is of another kind than Kubernetes' own.
func IsCustom(o *simulate.Object) bool { return o.Kind.Status != apiserver.BuiltIn }

// Created returns the object as the API server has it before any controller has seen it.
func Created(o *simulate.Object) renderer.Object {
	if o.Verdict.Stored != nil {
		return o.Verdict.Stored.Object()
	}
	object := apply.Normalize(o.Sent)
	Set(object, []string{"metadata", "generation"}, int64(1))
	return object
}

func condition(name, status, reason string) renderer.Object {
	return renderer.Object{"type": name, "status": status, "reason": reason, "message": "", "lastTransitionTime": Moment}
}

func conditions(status string, types ...string) []any {
	var list []any
	for _, name := range types {
		list = append(list, condition(name, status, name))
	}
	return list
}

// WithStatus returns a copy of an object that has a status.
func WithStatus(object, status renderer.Object) renderer.Object {
	object = apply.Normalize(object)
	object["status"] = apply.Normalize(status)
	return object
}

// Starting returns a managed resource as it is while its provider creates the external resource,
// and any other object as it was created.
func (s *Statuses) Starting(o *simulate.Object, created renderer.Object) renderer.Object {
	if _, isManaged := s.module.Managed(o); !isManaged || len(s.statusReads(o.Key)) == 0 {
		return created
	}
	return WithStatus(created, renderer.Object{
		"atProvider": renderer.Object{},
		"conditions": []any{condition("Ready", "False", "Creating"), condition("Synced", "True", "ReconcileSuccess")},
	})
}

// Healthy returns the object as it is when all is well.
func (s *Statuses) Healthy(o *simulate.Object, created renderer.Object) renderer.Object {
	if IsCustom(o) {
		created = WithStatus(created, s.fixtureStatus(o.Key))
	}
	return s.healthyWith(o, created, s.statusReads(o.Key))
}

// Unrendered returns a healthy object for a key that no render has, so that its kind is not known.
func (s *Statuses) Unrendered(key string) renderer.Object {
	object := renderer.Object{
		"metadata": renderer.Object{"name": key},
		"status":   renderer.Object{"conditions": conditions("True", s.hintedConditions("Ready", "Synced", "Available")...)},
	}
	for _, read := range s.statusReads(key) {
		if value := s.guess(lastName(read.Path), read.Equals); value != nil {
			Set(object, read.Path, value)
		}
	}
	return object
}

func (s *Statuses) healthyWith(o *simulate.Object, created renderer.Object, reads []renderer.Read) renderer.Object {
	if !IsCustom(o) {
		return healthyBuiltIn(o.GroupKind.Kind, created)
	}
	object := apply.Normalize(created)
	status, _ := object["status"].(renderer.Object)
	if status == nil {
		status = renderer.Object{}
		object["status"] = status
	}
	types := slices.DeleteFunc(s.conditionTypes(o, "Ready", "Synced", "Available", "Established"), o.NeverReports)
	if len(types) > 0 {
		status["conditions"] = conditions("True", types...)
	}
	if _, declared, _ := s.module.Declared(o.GroupKind); declared.Readiness != nil && declared.Readiness.Path != "" {
		Set(object, strings.Split(strings.TrimPrefix(declared.Readiness.Path, "."), "."), declared.Readiness.Equals)
	}
	if o.Wrapped != nil {
		depth := len(schemapath.ObservedManifest)
		Set(object, schemapath.ObservedManifest, s.healthyWith(o.Wrapped, Created(o.Wrapped), statusReadsBelow(reads, depth)))
		reads = slices.DeleteFunc(slices.Clone(reads), func(read renderer.Read) bool {
			return len(read.Path) >= depth && slices.Equal(read.Path[:depth], schemapath.ObservedManifest)
		})
	}
	s.inventStatus(o, object, reads)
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
	object := WithStatus(created, well)
	switch kind {
	case "Deployment":
		Set(object, []string{"metadata", "annotations", "deployment.kubernetes.io/revision"}, "1")
	case "PersistentVolumeClaim":
		Set(object, []string{"spec", "volumeName"}, "pvc-1")
	}
	return object
}

// Set gives the object a value that it lacks, and reports whether it did. renderer.Any is a list's first item.
func Set(object renderer.Object, path []string, value any) bool {
	next, has := object[path[0]]
	if has && len(path) > 1 {
		if items, _ := next.([]any); len(items) > 0 && path[1] == renderer.Any && len(path) > 2 {
			next, path = items[0], path[1:]
		}
		inner, ok := next.(renderer.Object)
		return ok && Set(inner, path[1:], value)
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

// Unready returns a healthy object that has stopped being so, or nil for a kind that cannot.
func (s *Statuses) Unready(o *simulate.Object, healthy renderer.Object) renderer.Object {
	if !IsCustom(o) {
		if _, unwell := builtInStatus(o.GroupKind.Kind, healthy); unwell != nil {
			return WithStatus(healthy, unwell)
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
	if manifest, isReported := ObservedManifest(object); isReported && o.Wrapped != nil {
		maps.Copy(manifest, s.Unready(o.Wrapped, manifest))
	}
	return object
}

var stateName = regexp.MustCompile(`^(phase|state|status)$`)

// ObservedManifest returns the live form of the manifest that an observed Object wraps.
func ObservedManifest(object renderer.Object) (renderer.Object, bool) {
	manifest, isReported := fieldpath.Root(object).Get(schemapath.ObservedManifest...).Value.(renderer.Object)
	return manifest, isReported
}

// WithImpossibleConditions adds to a healthy object the conditions that the source looks for and
// that its kind never gets, and names them. It returns nil where there are none.
func (s *Statuses) WithImpossibleConditions(o *simulate.Object, healthy renderer.Object) (renderer.Object, string) {
	_, hasStatus := healthy["status"]
	well, _ := builtInStatus(o.GroupKind.Kind, healthy)
	if !IsCustom(o) && (o.Verdict.Stored == nil || hasStatus && well == nil) {
		return nil, ""
	}
	reported, _ := fieldpath.Root(healthy).Get("status", "conditions").Value.([]any)
	missing := slices.DeleteFunc(s.conditionTypes(o, "Ready"), func(name string) bool {
		return slices.ContainsFunc(reported, func(condition any) bool { return fieldpath.Text(condition, "type") == name })
	})
	if len(missing) == 0 {
		return nil, ""
	}
	object := apply.Normalize(healthy)
	Set(object, []string{"status"}, renderer.Object{})
	object["status"].(renderer.Object)["conditions"] = slices.Concat(reported, conditions("True", missing...))
	return object, "a condition " + strings.Join(missing, " or ")
}
