package engine

import (
	"strings"

	"github.com/cuegate/cuegate/internal/cue/usage"
)

// ObservedShape says which parts of Input.Observed can change a render.
func (m *Module) ObservedShape() *usage.Shape { return m.observedShape() }

func (m *Module) findObservedShape() *usage.Shape {
	if !m.Observes() && len(m.declared.Kinds) == 0 {
		return &usage.Shape{}
	}
	question := usage.Question{Input: usage.Path{"out", "input", InputObservedResources}}
	for _, name := range []string{"resources", "status", "requirements", "conditions", "events", "context"} {
		question.Opaque = append(question.Opaque, usage.Path{"out", name})
	}
	for _, name := range []string{"spec", "metadata", "environment", "requiredResources", InputComposite, InputConnectionDetails, InputContext} {
		question.Opaque = append(question.Opaque, usage.Path{"out", "input", name})
	}
	// These are what applyKinds reads.
	for _, kind := range m.declared.Kinds {
		question.Read = append(question.Read, usage.Path{"status", "conditions"}, usage.Path{"metadata", "generation"})
		if len(kind.Cede) > 0 {
			question.Read = append(question.Read, usage.Path{"metadata", "managedFields"})
		}
		if rule := kind.Readiness; rule != nil && rule.Condition == nil {
			question.Read = append(question.Read, strings.Split(strings.TrimPrefix(rule.Path, "."), "."))
		}
	}
	return usage.Of(m.instance, question)
}
