package search

import (
	"maps"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/simulate"
)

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
		progressing := condition("Progressing", "True", "NewReplicaSetAvailable")
		well["conditions"] = []any{condition("Available", "True", "MinimumReplicasAvailable"), progressing}
		unwell["conditions"] = []any{condition("Available", "False", "MinimumReplicasUnavailable"), progressing}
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

// impossible returns a built-in object with a status that no controller gives it, and says
// which. It returns nil where the module reads nothing of that sort.
func (l *life) impossible(o *simulate.Object, healthy engine.Object) (engine.Object, string) {
	_, hasStatus := healthy["status"]
	if well, _ := builtInStatus(o.GroupKind.Kind, healthy); isCustom(o) || o.Verdict.Stored == nil || hasStatus && well == nil {
		return nil, ""
	}
	object := apply.Normalize(healthy)
	set(object, []string{"status", "conditions"}, []any{})
	status := object["status"].(engine.Object)
	var added []string
	for _, path := range l.statusReads(o.Key) {
		probe, value := apply.Normalize(o.Sent), l.guess(path[len(path)-1])
		if value == nil || !set(probe, path, value) {
			continue
		}
		unknown := slices.ContainsFunc(o.Server.Apply(probe, nil).Refusals, func(p apiserver.Problem) bool { return p.Class == apply.UnknownField })
		if wanted, ok := fieldpath.New("spec", "replicas").Get(healthy); ok && value == int64(1) {
			value = wanted
		}
		if unknown && set(object, path, value) {
			added = append(added, strings.ReplaceAll(strings.Join(path, "."), "."+refs.Any, "[*]"))
		}
	}
	reported := status["conditions"].([]any)
	for _, name := range l.conditionTypes(o, "Ready") {
		if !slices.ContainsFunc(reported, func(condition any) bool { return fieldpath.Text(condition, "type") == name }) {
			status["conditions"] = append(status["conditions"].([]any), condition(name, "True", name))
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
