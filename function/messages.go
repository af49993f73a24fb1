package function

import (
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/cuegate/cuegate/engine"
)

var conditionStatuses = map[string]fnv1.Status{
	"True":    fnv1.Status_STATUS_CONDITION_TRUE,
	"False":   fnv1.Status_STATUS_CONDITION_FALSE,
	"Unknown": fnv1.Status_STATUS_CONDITION_UNKNOWN,
}

func conditions(result *engine.Result) []*fnv1.Condition {
	var all []*fnv1.Condition
	for _, c := range result.Conditions {
		condition := &fnv1.Condition{Type: c.Type, Status: conditionStatuses[c.Status], Reason: c.Reason, Target: fnv1.Target_TARGET_COMPOSITE.Enum()}
		if c.Message != "" {
			condition.Message = &c.Message
		}
		all = append(all, condition)
	}
	return all
}

var eventSeverities = map[string]fnv1.Severity{"Normal": fnv1.Severity_SEVERITY_NORMAL, "Warning": fnv1.Severity_SEVERITY_WARNING}

// events returns the results that Crossplane records as the module's events.
func events(result *engine.Result) []*fnv1.Result {
	var all []*fnv1.Result
	for _, e := range result.Events {
		all = append(all, &fnv1.Result{Severity: eventSeverities[e.Type], Reason: &e.Reason, Message: e.Message, Target: fnv1.Target_TARGET_COMPOSITE.Enum()})
	}
	return all
}
