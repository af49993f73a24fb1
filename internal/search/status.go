package search

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/admission"
	"github.com/cuegate/cuegate/internal/apiserver"
	"github.com/cuegate/cuegate/internal/fieldpath"
	"github.com/cuegate/cuegate/internal/refs"
	"github.com/cuegate/cuegate/internal/stage"
)

// moment is the time of everything that is made up.
const moment = "2024-01-01T00:00:00Z"

func isCustom(o *stage.Object) bool { return o.Kind.Status != apiserver.BuiltIn }

// justCreated returns the object as the API server has it before any controller has seen it.
func justCreated(o *stage.Object) engine.Object {
	if o.Verdict.Stored != nil {
		return o.Verdict.Stored.Object()
	}
	object := admission.Normalize(o.Sent)
	set(object, []string{"metadata", "generation"}, int64(1))
	return object
}

func conditions(status string, types ...string) []any {
	var list []any
	for _, name := range types {
		list = append(list, engine.Object{"type": name, "status": status, "reason": name, "message": "", "lastTransitionTime": moment})
	}
	return list
}

// builtInStatus returns what a kind's controller reports when all is well, and when it has stopped
// being so. The second is nil where readiness does not lapse, and both where the kind is not listed.
func builtInStatus(kind string, object engine.Object) (well, unwell engine.Object) {
	wanted, ok := fieldpath.New("spec", "replicas").Get(object)
	if !ok {
		wanted = int64(1)
	}
	counters := func(status engine.Object, value any, names ...string) engine.Object {
		status = maps.Clone(status)
		for _, name := range names {
			// Kubernetes leaves out a counter that is zero.
			if value != int64(0) {
				status[name] = value
			}
		}
		return status
	}
	one := int64(1)
	current := engine.Object{"observedGeneration": one}
	balancer := engine.Object{"loadBalancer": engine.Object{"ingress": []any{engine.Object{"ip": "192.0.2.1", "hostname": "lb.example.com"}}}}
	switch kind {
	case "Deployment":
		unwell = counters(current, wanted, "replicas", "updatedReplicas")
		well = counters(unwell, wanted, "readyReplicas", "availableReplicas")
		unwell = counters(unwell, wanted, "unavailableReplicas")
		well["conditions"] = conditions("True", "Available", "Progressing")
		well["conditions"].([]any)[0].(engine.Object)["reason"], well["conditions"].([]any)[1].(engine.Object)["reason"] = "MinimumReplicasAvailable", "NewReplicaSetAvailable"
		unwell["conditions"] = append(conditions("False", "Available"), well["conditions"].([]any)[1])
	case "StatefulSet", "ReplicaSet":
		unwell = engine.Object{"observedGeneration": one, "replicas": wanted}
		if kind == "StatefulSet" {
			unwell = counters(unwell, wanted, "currentReplicas", "updatedReplicas")
			maps.Copy(unwell, engine.Object{"availableReplicas": int64(0), "collisionCount": int64(0), "currentRevision": "a", "updateRevision": "a"})
		}
		well = counters(unwell, wanted, "readyReplicas", "availableReplicas")
	case "DaemonSet":
		unwell = counters(engine.Object{"numberMisscheduled": int64(0), "numberReady": int64(0)}, one,
			"observedGeneration", "desiredNumberScheduled", "currentNumberScheduled", "updatedNumberScheduled")
		well, unwell = counters(unwell, one, "numberReady", "numberAvailable"), counters(unwell, one, "numberUnavailable")
	case "Job":
		// A finished Job that is cleaned up is created again, and runs again.
		unwell = engine.Object{"startTime": moment, "active": one, "ready": one}
		well = engine.Object{"startTime": moment, "completionTime": moment, "succeeded": one, "ready": int64(0), "conditions": conditions("True", "SuccessCriteriaMet", "Complete")}
	case "Pod":
		well = engine.Object{"phase": "Running", "podIP": "192.0.2.1", "conditions": conditions("True", "PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled")}
		unwell = engine.Object{"phase": "Running", "podIP": "192.0.2.1", "conditions": conditions("False", "Ready", "ContainersReady")}
	case "CronJob":
		well = engine.Object{"lastScheduleTime": moment, "lastSuccessfulTime": moment}
	case "Service":
		if well = balancer; fieldpath.Text(object, "spec", "type") != "LoadBalancer" {
			well = engine.Object{"loadBalancer": engine.Object{}}
		}
	case "Ingress":
		well = balancer
	case "PersistentVolumeClaim":
		size, _ := fieldpath.New("spec", "resources", "requests").Get(object)
		modes, _ := fieldpath.New("spec", "accessModes").Get(object)
		well = engine.Object{"phase": "Bound", "capacity": size, "accessModes": modes}
	case "Namespace":
		well = engine.Object{"phase": "Active"}
	case "HorizontalPodAutoscaler":
		well = engine.Object{"currentReplicas": one, "desiredReplicas": one, "conditions": append(conditions("True", "AbleToScale", "ScalingActive"), conditions("False", "ScalingLimited")...)}
	case "PodDisruptionBudget":
		well = counters(current, one, "currentHealthy", "desiredHealthy", "disruptionsAllowed", "expectedPods")
		well["conditions"] = conditions("True", "DisruptionAllowed")
	case "CustomResourceDefinition":
		well = engine.Object{"conditions": conditions("True", "NamesAccepted", "Established")}
	}
	return well, unwell
}

func withStatus(object, status engine.Object) engine.Object {
	object = admission.Normalize(object)
	object["status"] = admission.Normalize(status)
	return object
}

// healthy returns the object as it is when all is well.
func (l *life) healthy(o *stage.Object, created engine.Object) engine.Object {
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
	status := object["status"].(engine.Object)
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

// fixtureStatus returns the largest status that a fixture gives the resource where it is ready.
func (l *life) fixtureStatus(key string) engine.Object {
	best := engine.Object{}
	for _, r := range l.Renders() {
		status, _ := r.Input.Observed[key]["status"].(engine.Object)
		if o := r.Object(key); o != nil && o.Ready == engine.Ready && count(status) > count(best) {
			best = status
		}
	}
	return best
}

// trouble matches the names of what a healthy object does not have.
var trouble = regexp.MustCompile(`(?i)fail|error|degrad|stall|pending|progress|reconcil|delet|terminat|unavail|unhealth|unknown|suspend|paus|not|creating|false`)

// conditionTypes adds to some types those that the module looks for.
func (l *life) conditionTypes(o *stage.Object, types ...string) []string {
	if _, declared, _ := l.Declared(o.GroupKind); declared.Readiness != nil && declared.Readiness.Condition != nil {
		types = append(types, declared.Readiness.Condition.Type)
	}
	types = slices.Concat(types, l.hints.Texts("type"), l.hints.Constants("#type"))
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(types))), func(name string) bool {
		return trouble.MatchString(name) || name == "" || name == "True" || name[0] < 'A' || name[0] > 'Z'
	})
}

// statusReads returns the paths in an object's status that the module reads, longest first.
func (l *life) statusReads(key string) (paths [][]string) {
	for _, use := range l.known.observed {
		path := use.Target
		if len(path) > 2 && (path[0] == key || path[0] == refs.Any) && path[1] == "status" && path[2] != "conditions" &&
			!slices.ContainsFunc(path[1:], func(label string) bool { return label != refs.Any && strings.HasPrefix(label, "\x00") }) {
			paths = append(paths, path[1:])
		}
	}
	slices.SortStableFunc(paths, func(a, b []string) int { return len(b) - len(a) })
	return paths
}

var (
	flagName   = regexp.MustCompile(`^(is[A-Z]\w*|ready|healthy|available|succeeded|synced|established|initialized|provisioned|bound|active)$`)
	numberName = regexp.MustCompile(`(?i)(replicas?|instances|members|nodes|count|port|generation|size)$`)
)

// guess returns a value for a field of a healthy status, or nil where it would have none.
func (l *life) guess(name string) any {
	texts := slices.DeleteFunc(l.hints.Texts(name), func(text string) bool { return text == "" || trouble.MatchString(text) })
	switch {
	case trouble.MatchString(name):
		return nil
	case len(texts) > 0:
		return texts[0]
	case numberName.MatchString(name) || len(l.hints.Numbers(name)) > 0 && !flagName.MatchString(name) && slices.Max(l.hints.Numbers(name)) > 0:
		return int64(1)
	case flagName.MatchString(name):
		return true
	}
	return "observed"
}

// set gives the object a value that it lacks, and reports whether it did. refs.Any is a list's first item.
func set(object engine.Object, path []string, value any) bool {
	next, has := object[path[0]]
	if has && len(path) > 1 {
		if items, _ := next.([]any); len(items) > 0 && path[1] == refs.Any && len(path) > 2 {
			next, path = items[0], path[1:]
		}
		inner, ok := next.(engine.Object)
		return ok && set(inner, path[1:], value)
	}
	for _, label := range slices.Backward(path[1:]) {
		if label == refs.Any {
			value = []any{value}
		} else {
			value = engine.Object{label: value}
		}
	}
	if has || path[0] == refs.Any {
		return false
	}
	object[path[0]] = value
	return true
}

// unready returns a healthy object that has stopped being so, or nil for a kind that cannot.
func (l *life) unready(o *stage.Object, healthy engine.Object) engine.Object {
	if !isCustom(o) {
		if _, unwell := builtInStatus(o.GroupKind.Kind, healthy); unwell != nil {
			return withStatus(healthy, unwell)
		}
		return nil
	}
	// What the object was given when it was made, such as an address or an ID, stays.
	object := admission.Normalize(healthy)
	status := object["status"].(engine.Object)
	for _, condition := range status["conditions"].([]any) {
		condition.(engine.Object)["status"] = "False"
	}
	fieldpath.Walk(status, func(_ fieldpath.Path, value any) bool {
		fields, _ := value.(engine.Object)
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

// impossible returns a built-in object with a status that no controller gives it, and says
// which. It returns nil where the module reads nothing of that sort.
func (l *life) impossible(o *stage.Object, healthy engine.Object) (engine.Object, string) {
	_, hasStatus := healthy["status"]
	if well, _ := builtInStatus(o.GroupKind.Kind, healthy); isCustom(o) || o.Verdict.Stored == nil || hasStatus && well == nil {
		return nil, ""
	}
	object := admission.Normalize(healthy)
	set(object, []string{"status", "conditions"}, []any{})
	status := object["status"].(engine.Object)
	var added []string
	for _, path := range l.statusReads(o.Key) {
		probe, value := admission.Normalize(o.Sent), l.guess(path[len(path)-1])
		if value == nil || !set(probe, path, value) {
			continue
		}
		unknown := slices.ContainsFunc(o.Server.Apply(probe, nil).Refusals, func(p apiserver.Problem) bool { return p.Class == admission.UnknownField })
		if wanted, ok := fieldpath.New("spec", "replicas").Get(healthy); ok && value == int64(1) {
			value = wanted
		}
		if unknown && set(object, path, value) {
			added = append(added, strings.ReplaceAll(strings.Join(path, "."), "."+refs.Any, "[*]"))
		}
	}
	real := status["conditions"].([]any)
	for _, name := range l.conditionTypes(o, "Ready") {
		if !slices.ContainsFunc(real, func(condition any) bool { return fieldpath.Text(condition, "type") == name }) {
			status["conditions"] = append(status["conditions"].([]any), conditions("True", name)...)
			if len(added) == 0 || strings.HasPrefix(added[0], "a condition") {
				added = append(added, "a condition "+name)
			}
		}
	}
	if len(added) == 0 {
		return nil, ""
	}
	return object, strings.Join(added, " or ")
}
