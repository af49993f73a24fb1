package autoready

import (
	"slices"
	"time"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// checks says when an object of one of Kubernetes' own kinds is healthy, by apiVersion and kind.
var checks = map[string]func(object fieldpath.Field) bool{
	"v1 ConfigMap":             exists,
	"v1 Namespace":             exists,
	"v1 Secret":                exists,
	"v1 ServiceAccount":        exists,
	"v1 PersistentVolumeClaim": func(o fieldpath.Field) bool { return o.Text("status", "phase") == "Bound" },
	"v1 Service":               func(o fieldpath.Field) bool { return o.Text("spec", "type") != "LoadBalancer" || hasAddress(o) },
	"v1 Pod":                   podIsHealthy,

	"apps/v1 DaemonSet":   daemonSetIsHealthy,
	"apps/v1 Deployment":  deploymentIsHealthy,
	"apps/v1 ReplicaSet":  replicaSetIsHealthy,
	"apps/v1 StatefulSet": statefulSetIsHealthy,

	"autoscaling/v2 HorizontalPodAutoscaler": autoscalerIsHealthy,
	"batch/v1 CronJob":                       cronJobIsHealthy,
	"batch/v1 Job":                           func(o fieldpath.Field) bool { return firstTrue(o, "Complete", "Failed", "Suspended") == "Complete" },
	"networking.k8s.io/v1 Ingress":           hasAddress,
}

func exists(fieldpath.Field) bool { return true }

func hasAddress(o fieldpath.Field) bool { return len(o.Items("status", "loadBalancer", "ingress")) > 0 }

// firstTrue returns the type of the first condition that is true and of one of the types, or "".
func firstTrue(o fieldpath.Field, types ...string) string {
	for _, condition := range o.Items("status", "conditions") {
		if condition.Text("status") == "True" && slices.Contains(types, condition.Text("type")) {
			return condition.Text("type")
		}
	}
	return ""
}

// allEqual reports whether each of the counters is in the status, and has the wanted value.
func allEqual(o fieldpath.Field, wanted int64, counters ...string) bool {
	const absent = -1
	return wanted != absent && !slices.ContainsFunc(counters, func(counter string) bool { return o.Get("status", counter).Int(absent) != wanted })
}

func replicas(o fieldpath.Field) int64 { return o.Get("spec", "replicas").Int(1) }

func deploymentIsHealthy(o fieldpath.Field) bool {
	return allEqual(o, replicas(o), "updatedReplicas", "availableReplicas") && firstTrue(o, "Available") != ""
}

func daemonSetIsHealthy(o fieldpath.Field) bool {
	return allEqual(o, o.Get("status", "desiredNumberScheduled").Int(-1), "numberReady", "updatedNumberScheduled", "numberAvailable")
}

func statefulSetIsHealthy(o fieldpath.Field) bool {
	revision := o.Text("status", "currentRevision")
	return allEqual(o, replicas(o), "readyReplicas", "currentReplicas") && revision != "" && revision == o.Text("status", "updateRevision")
}

func replicaSetIsHealthy(o fieldpath.Field) bool {
	isCurrent := o.Get("status", "observedGeneration").Int(0) >= o.Get("metadata", "generation").Int(0)
	return isCurrent && firstTrue(o, "ReplicaFailure") == "" && o.Get("status", "availableReplicas").Int(0) >= replicas(o)
}

func podIsHealthy(o fieldpath.Field) bool {
	phase := o.Text("status", "phase")
	return phase == "Succeeded" || phase == "Running" && o.Text("spec", "restartPolicy") == "Always" && firstTrue(o, "Ready") != ""
}

func autoscalerIsHealthy(o fieldpath.Field) bool {
	first := firstTrue(o, "ScalingActive", "ScalingLimited", "FailedGetScale", "FailedUpdateScale", "FailedGetResourceMetric", "InvalidSelector")
	return first == "ScalingActive" || first == "ScalingLimited"
}

func cronJobIsHealthy(o fieldpath.Field) bool {
	if o.Get("spec", "suspend").Value == true {
		return true
	}
	scheduled, err := time.Parse(time.RFC3339, o.Text("status", "lastScheduleTime"))
	if err != nil {
		return false
	}
	succeeded, err := time.Parse(time.RFC3339, o.Text("status", "lastSuccessfulTime"))
	return len(o.Items("status", "active")) > 0 || err == nil && !succeeded.Before(scheduled)
}
