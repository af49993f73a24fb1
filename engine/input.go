package engine

import (
	"maps"
	"math"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/cuegate/cuegate/internal/renderer"
)

// The fields of out.input that are filled only where a module declares them as regular fields.
const (
	InputObservedResources = "observedResources"
	InputComposite         = "composite"
	InputConnectionDetails = "connectionDetails"
	InputContext           = "context"
)

// OptionalInputs lists the fields of out.input that a module must opt in to.
func OptionalInputs() []string {
	return []string{InputObservedResources, InputComposite, InputConnectionDetails, InputContext}
}

// envelopeOf returns the value of out.input. What is empty is left out, so that a module whose
// input is closed need not declare what it does not use.
func (m *Module) envelopeOf(in Input, seeds []string) Object {
	metadata := Object{}
	envelope := Object{"metadata": metadata}
	if in.Name != "" {
		metadata["name"] = in.Name
	}
	if in.Namespace != "" {
		metadata["namespace"] = in.Namespace
	}
	required := Object{}
	for _, name := range seeds {
		required[name] = []any{}
	}
	for name, objects := range in.Required {
		bucket := make([]any, len(objects))
		for i, object := range objects {
			bucket[i] = carried(object)
		}
		required[name] = bucket
	}
	for key, part := range map[string]Object{"spec": ownSpec(in), "environment": carried(in.Environment).(Object), "requiredResources": required} {
		if len(part) > 0 {
			envelope[key] = part
		}
	}
	if m.takes[InputObservedResources] {
		observed := make(Object, len(in.Observed))
		for key, object := range in.Observed {
			observed[key] = carried(object)
		}
		envelope[InputObservedResources] = observed
	}
	if m.takes[InputComposite] {
		envelope[InputComposite] = compositeOf(in)
	}
	if m.takes[InputConnectionDetails] {
		envelope[InputConnectionDetails] = connectionDetailsOf(in)
	}
	if m.takes[InputContext] {
		envelope[InputContext] = carried(in.Context)
	}
	return envelope
}

// compositeOf returns the XR's labels, annotations and UID. Every XR in a cluster has a UID and
// Crossplane's label, so an input that lacks them gets them here.
func compositeOf(in Input) Object {
	labels := Object{"crossplane.io/composite": in.Name}
	given, _ := in.Metadata["labels"].(Object)
	maps.Copy(labels, given)

	annotations := Object{}
	given, _ = in.Metadata["annotations"].(Object)
	maps.Copy(annotations, given)
	// It repeats the whole spec, secrets included, and would go wherever the annotations are copied.
	delete(annotations, "kubectl.kubernetes.io/last-applied-configuration")

	uid, _ := in.Metadata["uid"].(string)
	if uid == "" {
		uid = uuid.NewSHA1(uuid.Nil, []byte(in.Namespace+"/"+in.Name)).String()
	}
	return Object{"labels": labels, "annotations": annotations, "uid": uid}
}

// connectionDetailsOf gives each detail as a string or, where it is not text, as bytes.
func connectionDetailsOf(in Input) Object {
	all := Object{}
	for key, details := range in.Connections {
		values := Object{}
		for name, value := range details {
			if utf8.Valid(value) {
				values[name] = string(value)
			} else {
				values[name] = value
			}
		}
		if len(values) > 0 {
			all[key] = values
		}
	}
	return all
}

// ownSpec is the spec without Crossplane's keys.
func ownSpec(in Input) Object {
	spec := carried(in.Spec).(Object)
	maps.DeleteFunc(spec, func(key string, _ any) bool { return Reserved(key) })
	return spec
}

// carried copies a value as the function protocol delivers it: every number has been a
// double, and a whole one is an integer again.
func carried(value any) any {
	switch value := value.(type) {
	case Object:
		fields := make(Object, len(value))
		for key, item := range value {
			fields[key] = carried(item)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = carried(item)
		}
		return items
	case int:
		return number(float64(value))
	case int64:
		return number(float64(value))
	case float64:
		return number(value)
	}
	return value
}

func number(f float64) any {
	if f == math.Trunc(f) && math.Abs(f) < 1<<63 {
		return int64(f)
	}
	return f
}

// Reserved reports whether a key is taken out of the spec before the module sees it.
func Reserved(key string) bool { return renderer.Reserved(key) }

// Input is what one call of the function knows. Rendering never changes it. Its fields are the
// composite's Name, Namespace and Spec; the Environment; the Observed objects, by resource key;
// the Required objects that were delivered, by requirement name; the composite's other Metadata;
// the Connections, which are connection details by resource key; the pipeline's Context; and the
// kinds that are known to be Unserved.
type Input = renderer.Input
