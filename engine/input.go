package engine

import (
	"maps"
	"math"

	"github.com/cuegate/cuegate/internal/renderer"
)

// envelopeOf returns the value of out.input. What is empty is left out, so that a module whose
// input is closed need not declare what it does not use.
func envelopeOf(in Input, observes bool, seeds []string) Object {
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
	if observes {
		observed := make(Object, len(in.Observed))
		for key, object := range in.Observed {
			observed[key] = carried(object)
		}
		envelope["observedResources"] = observed
	}
	return envelope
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
// and the Required objects that were delivered, by requirement name.
type Input = renderer.Input
