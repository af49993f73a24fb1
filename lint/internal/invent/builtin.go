package invent

import (
	"maps"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
)

// builtInStatus returns what a kind's controller reports when all is well, and when it has stopped
// being so. The second is nil where readiness does not lapse, and both where the kind is not listed.
func builtInStatus(kind string, object renderer.Object) (well, unwell renderer.Object) {
	wanted, ok := fieldpath.New("spec", "replicas").Get(object)
	if !ok {
		wanted = int64(1)
	}
	counters := func(status renderer.Object, value any, names ...string) renderer.Object {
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
	current := renderer.Object{"observedGeneration": one}
	balancer := renderer.Object{"loadBalancer": renderer.Object{"ingress": []any{renderer.Object{"ip": "192.0.2.1", "hostname": "lb.example.com"}}}}
	switch kind {
	case "Deployment":
		unwell = counters(current, wanted, "replicas", "updatedReplicas")
		well = counters(unwell, wanted, "readyReplicas", "availableReplicas")
		unwell = counters(unwell, wanted, "unavailableReplicas")
		progressing := condition("Progressing", "True", "NewReplicaSetAvailable")
		well["conditions"] = []any{condition("Available", "True", "MinimumReplicasAvailable"), progressing}
		unwell["conditions"] = []any{condition("Available", "False", "MinimumReplicasUnavailable"), progressing}
	case "StatefulSet", "ReplicaSet":
		unwell = renderer.Object{"observedGeneration": one, "replicas": wanted}
		if kind == "StatefulSet" {
			unwell = counters(unwell, wanted, "currentReplicas", "updatedReplicas")
			maps.Copy(unwell, renderer.Object{"availableReplicas": int64(0), "collisionCount": int64(0), "currentRevision": "a", "updateRevision": "a"})
		}
		well = counters(unwell, wanted, "readyReplicas", "availableReplicas")
	case "DaemonSet":
		unwell = counters(renderer.Object{"numberMisscheduled": int64(0), "numberReady": int64(0)}, one,
			"observedGeneration", "desiredNumberScheduled", "currentNumberScheduled", "updatedNumberScheduled")
		well, unwell = counters(unwell, one, "numberReady", "numberAvailable"), counters(unwell, one, "numberUnavailable")
	case "Job":
		// A finished Job that is cleaned up is created again, and runs again.
		unwell = renderer.Object{"startTime": Moment, "active": one, "ready": one}
		well = renderer.Object{"startTime": Moment, "completionTime": Moment, "succeeded": one, "ready": int64(0), "conditions": conditions("True", "SuccessCriteriaMet", "Complete")}
	case "Pod":
		well = renderer.Object{"phase": "Running", "podIP": "192.0.2.1", "conditions": conditions("True", "PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled")}
		unwell = renderer.Object{"phase": "Running", "podIP": "192.0.2.1", "conditions": conditions("False", "Ready", "ContainersReady")}
	case "CronJob":
		well = renderer.Object{"lastScheduleTime": Moment, "lastSuccessfulTime": Moment}
	case "Service":
		well = balancer
		if fieldpath.Text(object, "spec", "type") != "LoadBalancer" {
			well = renderer.Object{"loadBalancer": renderer.Object{}}
		}
	case "Ingress":
		well = balancer
	case "PersistentVolumeClaim":
		size, _ := fieldpath.New("spec", "resources", "requests").Get(object)
		modes, _ := fieldpath.New("spec", "accessModes").Get(object)
		well = renderer.Object{"phase": "Bound", "capacity": size, "accessModes": modes}
	case "Namespace":
		well = renderer.Object{"phase": "Active"}
	case "HorizontalPodAutoscaler":
		well = renderer.Object{"currentReplicas": one, "desiredReplicas": one, "conditions": append(conditions("True", "AbleToScale", "ScalingActive"), conditions("False", "ScalingLimited")...)}
	case "PodDisruptionBudget":
		well = counters(current, one, "currentHealthy", "desiredHealthy", "disruptionsAllowed", "expectedPods")
		well["conditions"] = conditions("True", "DisruptionAllowed")
	case "CustomResourceDefinition":
		well = renderer.Object{"conditions": conditions("True", "NamesAccepted", "Established")}
	}
	return well, unwell
}
