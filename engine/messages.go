package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/conform"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Condition is one entry of out.conditions, with the fields Type, Status, Reason and Message.
type Condition = renderer.Condition

// Event is one entry of out.events, with the fields Type, Reason and Message.
type Event = renderer.Event

// isReservedCondition reports whether a type of condition is Crossplane's, which drops it from a
// function's response, or the function's own.
func isReservedCondition(conditionType string) bool {
	return slices.Contains([]string{"Ready", "Synced", "Healthy", "UpToDate", "Responsive", "FunctionSuccess"}, conditionType)
}

func (r *rendering) conditions() ([]Condition, error) {
	entries, err := r.export(StageConditions, conditionsPath)
	if err != nil {
		return nil, err
	}
	var conditions []Condition
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		at := fieldpath.New("conditions", name)
		var entry struct {
			Status  any    `json:"status"`
			Reason  string `json:"reason"`
			Message string `json:"message"`
		}
		if err := r.decodeEntry(StageConditions, at, entries[name], &entry); err != nil {
			return nil, err
		}
		status := conditionStatus(entry.Status)
		switch {
		case isReservedCondition(name):
			return nil, r.badMessage(StageConditions, at, "%s is reserved, and a module cannot set it", at)
		case status == "":
			return nil, r.badMessage(StageConditions, at.Key("status"), "%s needs a status: a boolean, True, False or Unknown", at)
		case entry.Reason == "":
			return nil, r.badMessage(StageConditions, at.Key("reason"), "%s needs a reason", at)
		}
		conditions = append(conditions, Condition{Type: name, Status: status, Reason: entry.Reason, Message: entry.Message})
	}
	return conditions, nil
}

// conditionStatus returns "" for a value that is no status.
func conditionStatus(value any) string {
	switch value {
	case true, "True":
		return "True"
	case false, "False":
		return "False"
	case "Unknown":
		return "Unknown"
	}
	return ""
}

func (r *rendering) events() ([]Event, error) {
	entries, err := r.export(StageEvents, eventsPath)
	if err != nil {
		return nil, err
	}
	var events []Event
	for _, reason := range slices.Sorted(maps.Keys(entries)) {
		at := fieldpath.New("events", reason)
		var entry struct {
			Type    string `json:"type"`
			Message string `json:"message"`
		}
		if err := r.decodeEntry(StageEvents, at, entries[reason], &entry); err != nil {
			return nil, err
		}
		event := Event{Type: cmp.Or(entry.Type, "Normal"), Reason: reason, Message: entry.Message}
		switch {
		case event.Type != "Normal" && event.Type != "Warning":
			return nil, r.badMessage(StageEvents, at.Key("type"), "the type of %s must be Normal or Warning; call error() to fail the render", at)
		case event.Message == "":
			return nil, r.badMessage(StageEvents, at.Key("message"), "%s needs a message", at)
		}
		events = append(events, event)
	}
	return events, nil
}

// decodeEntry decodes the entry of out.conditions or out.events at a path.
func (r *rendering) decodeEntry(stage Stage, at Path, entry, target any) error {
	if at[len(at)-1].Key == "" {
		return r.badMessage(stage, at, "out.%s has an empty key", stage)
	}
	unknown, fault := conform.Decode(entry, target)
	if len(unknown) > 0 {
		fault = &unknown[0]
	}
	if fault != nil {
		return r.badMessage(stage, at.Join(fault.Path), "%s: %s", at, fault.Message)
	}
	return nil
}

func (r *rendering) badMessage(stage Stage, at Path, format string, args ...any) *Error {
	failure := r.errorAt(stage, at, format, args...)
	failure.Problems[0].Code = renderer.BadMessage
	return failure
}

// hideSecrets takes secret values out of conditions and events, which anyone who can get the XR reads.
func (r *rendering) hideSecrets(result *Result) {
	if len(result.Conditions)+len(result.Events) == 0 {
		return
	}
	flow := r.module.secrets()
	known := r.module.secretsOf(r.input)
	known.CollectInput("environment", r.input.Environment, flow, nil)
	known.CollectInput(InputContext, r.input.Context, flow, nil)
	for _, resource := range result.Resources {
		known.Collect(resource.Object)
	}
	hide := func(text *string) {
		*text = fmt.Sprint(known.Mask(strings.ToValidUTF8(*text, "\uFFFD")))
	}
	hideMessage := func(message *string) {
		hide(message)
		// What is computed from a detail, such as its first letters, cannot be found by its value.
		if len(r.input.Connections) > 0 && flow.InMessages(InputConnectionDetails) {
			*message = known.OnlyOpen(*message)
		}
	}
	for i := range result.Conditions {
		hide(&result.Conditions[i].Type)
		hide(&result.Conditions[i].Reason)
		hideMessage(&result.Conditions[i].Message)
	}
	for i := range result.Events {
		hide(&result.Events[i].Reason)
		hideMessage(&result.Events[i].Message)
	}
}
