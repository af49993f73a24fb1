package gotemplate

import (
	"maps"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// standIn is what a template reads where the context is not known offline.
const standIn = "unknown"

var capabilities = []any{
	"CAPABILITY_CAPABILITIES", "CAPABILITY_REQUIRED_RESOURCES", "CAPABILITY_CREDENTIALS", "CAPABILITY_CONDITIONS", "CAPABILITY_REQUIRED_SCHEMAS",
}

// dataOf returns the request as a template sees it: as protobuf's JSON, which leaves out empty
// maps. It shares objects with the request.
func dataOf(request *step.Request, input step.Object) step.Object {
	observed := step.Object{"composite": step.Object{"resource": request.Composite}}
	setEntries(observed, "resources", request.Observed, func(name string, object step.Object) step.Object {
		return resourceOf(step.Desired{Object: object}, request.Connections[name])
	})
	desired := step.Object{}
	if request.Desired.Object != nil {
		desired["composite"] = resourceOf(request.Desired, request.Connection)
	}
	setEntries(desired, "resources", request.Resources, func(_ string, resource step.Desired) step.Object { return resourceOf(resource, nil) })

	data := step.Object{
		"meta":     step.Object{"tag": "offline", "capabilities": capabilities},
		"observed": observed, "desired": desired, "input": input, "context": request.Context,
	}
	setEntries(data, "requiredResources", request.Required, itemsOf)
	setEntries(data, "extraResources", request.Required, itemsOf)
	setEntries(data, "extraResources", request.Extra, itemsOf)
	setEntries(data, "credentials", request.Credentials, func(_ string, secret map[string][]byte) step.Object {
		return step.Object{"credentialData": step.Object{"data": step.Encode(secret)}}
	})
	return data
}

func setEntries[V any](parent step.Object, key string, entries map[string]V, convert func(string, V) step.Object) {
	if len(entries) == 0 {
		return
	}
	converted := make(step.Object, len(entries))
	for name, entry := range entries {
		converted[name] = convert(name, entry)
	}
	parent[key] = converted
}

func resourceOf(resource step.Desired, connection map[string][]byte) step.Object {
	entry := step.Object{"resource": resource.Object}
	if len(connection) > 0 {
		entry["connectionDetails"] = step.Encode(connection)
	}
	switch resource.Ready {
	case renderer.Ready:
		entry["ready"] = "READY_TRUE"
	case renderer.NotReady:
		entry["ready"] = "READY_FALSE"
	}
	return entry
}

func itemsOf(_ string, objects []step.Object) step.Object {
	if len(objects) == 0 {
		return step.Object{}
	}
	items := make([]any, len(objects))
	for i, object := range objects {
		items[i] = step.Object{"resource": object}
	}
	return step.Object{"items": items}
}

// addStandIns gives data a value for each unknown part of the context that the template reads.
// The template can then run on, and all that does not depend on these is still checked.
func (r *run) addStandIns(data step.Object) {
	if len(r.request.Unknown) == 0 {
		return
	}
	var wanted refs
	for _, found := range r.lookups {
		wanted = wanted.with(found.is)
	}
	// Longer paths come first, since they tell that a shorter one is a map.
	for _, read := range slices.Backward(wanted) {
		path := read.path()
		if len(path) > 1 && (path[0] == "context" || path[0] == "credentials") && r.doubts(read) {
			r.addStandIn(data, read)
		}
	}
}

func (r *run) addStandIn(parent step.Object, read ref) {
	path := read.path()
	for i, key := range path {
		if key == renderer.Any {
			return
		}
		if _, has := parent[key]; !has {
			// An entry of the context itself is a map, by custom.
			if i == len(path)-1 && i > 1 {
				r.addLeaf(parent, key, read)
				return
			}
			parent[key] = step.Object{}
		}
		child, isMap := parent[key].(step.Object)
		if !isMap {
			return
		}
		parent = child
	}
}

func (r *run) addLeaf(parent step.Object, key string, read ref) {
	hint := r.hints[read]
	switch {
	case r.optional.has(read):
	case hint != nil && len(hint.Texts) > 0:
		parent[key] = hint.Texts[0]
	case hint != nil && (len(hint.Numbers) > 0 || hint.Counted):
		parent[key] = int64(1)
	default:
		parent[key] = standIn
	}
}

// doubts reports whether a part of the request cannot be known offline.
func (r *run) doubts(read ref) bool {
	if read == refTo(step.NetworkPath...) {
		return true
	}
	if len(r.request.Unknown) == 0 && !r.request.Incomplete {
		return false
	}
	path := read.path()
	_, has := step.Lookup(r.data, path...)
	return r.request.Doubts(path, has)
}

func (r *run) doubtsAny(reads refs) bool { return slices.ContainsFunc(reads, r.doubts) }

// absent returns the first field on the way of the reads that the request lacks, or nil.
func (r *run) absent(reads refs) []string {
	for _, read := range reads {
		path := read.path()
		if len(path) > 0 && path[0] != step.VolatilePath[0] && path[0] != step.NetworkPath[0] && !r.optional.has(read) {
			if length := missingAt(r.data, path); length > 0 {
				return path[:length]
			}
		}
	}
	return nil
}

// missingAt returns the length of the shortest start of a path that a value lacks, or 0.
func missingAt(value any, path []string) int {
	if len(path) == 0 {
		return 0
	}
	var children []any
	switch typed := value.(type) {
	case []any:
		children = typed
	case step.Object:
		child, has := typed[path[0]]
		if path[0] == renderer.Any {
			children = slices.Collect(maps.Values(typed))
		} else if has {
			children = []any{child}
		} else {
			return 1
		}
	}
	shortest := 0
	for _, child := range children {
		length := missingAt(child, path[1:])
		if length > 0 && (shortest == 0 || length+1 < shortest) {
			shortest = length + 1
		}
	}
	return shortest
}

// spell names a path of the request as its author thinks of it.
func spell(path []string) string {
	if below, isOwn := step.Below(path, step.CompositePath...); isOwn && len(below) > 0 {
		return step.Spell(below)
	}
	if below, isEnvironment := step.Below(path, step.EnvironmentPath...); isEnvironment {
		return strings.TrimSuffix("the environment's "+step.Spell(below), "'s ")
	}
	if len(path) == 0 {
		return ""
	}
	return "." + step.Spell(path)
}
