package managed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/crossplane/managed"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/invent"
)

// referencesOf lists the references of a managed resource or a Usage that must resolve.
func referencesOf(o *simulate.Object) []managed.Reference {
	if len(o.Verdict.Refusals) > 0 || o.Wrapper != nil {
		return nil
	}
	var all []managed.Reference
	if managed.IsUsage(o.GroupKind) {
		all = managed.UsageReferences(o.Body)
	} else if kind, isManaged := o.Render.Module.Managed(o); isManaged {
		all = kind.References(o.Body)
	}
	return slices.DeleteFunc(all, func(ref managed.Reference) bool { return ref.Optional() || o.Unknown(ref.Path) })
}

// candidates returns the objects of a render that have the kind which a reference looks for.
func candidates(r *simulate.Render, from *simulate.Object, ref managed.Reference) []*simulate.Object {
	var found []*simulate.Object
	for _, o := range r.Objects() {
		if o.Key != from.Key && isOfKind(o, from, ref) {
			found = append(found, o)
		}
	}
	return found
}

func isOfKind(o, from *simulate.Object, ref managed.Reference) bool {
	group := o.GroupKind.Group
	switch {
	case managed.IsUsage(from.GroupKind):
		return o.GroupKind.Kind == ref.Kind && group == ref.Group
	case ref.Kind == "":
		return o.Kind.Status != apiserver.BuiltIn
	case o.GroupKind.Kind != ref.Kind:
		return false
	case o.Scope != "" && from.Scope != "" && o.Scope != from.Scope:
		return false // a provider's namespaced and cluster-scoped kinds do not see each other
	}
	return ref.Group == "" || strings.HasPrefix(group, ref.Group+".")
}

// comesLater reports whether what a render lacks may still be there in the cluster: in a later
// reconcile, or from a step that cannot be run offline.
func comesLater(r *simulate.Render, has func(*simulate.Render) bool) bool {
	if r.Result.IsUnknown(fieldpath.New("resources")) {
		return true
	}
	for later := range r.Later() {
		if has(later) {
			return true
		}
	}
	m := r.Module
	waitsForOutside := len(r.Result.Requirements) > 0 || len(m.Renderer.Reading().Reads(renderer.Connections)) > 0
	if m.Renderer.Observes() {
		mature, isFinal := matured(r)
		if isFinal && has(mature) {
			return true
		}
		waitsForOutside = waitsForOutside || !isFinal
	}
	// No fixture need show the state that an object waits for.
	return waitsForOutside && slices.ContainsFunc(m.Renderer.Reading().ResourceKeys(), func(key string) bool {
		shown := func(other *simulate.Render) bool { return other.Object(key) != nil }
		return !shown(r) && !slices.ContainsFunc(m.Renders(), shown)
	})
}

// matured returns what a render's XR has once all its objects are healthy, whatever the render observes.
func matured(r *simulate.Render) (mature *simulate.Render, isFinal bool) {
	m := r.Module
	if len(r.Input.Observed) > 0 {
		in := r.Input
		in.Observed, in.Required = nil, nil
		r = m.Reconcile(r.Origin, in, r.Cluster)
	}
	if r.Err != nil {
		return r, false
	}
	return invent.New(m, m.Renderer.Reading().Hints()).Mature(r)
}

// suppliedText returns the strings that the XR's spec, the environment and required objects supply.
func suppliedText(r *simulate.Render) []string {
	var all []string
	collect := func(_ fieldpath.Path, value any) bool {
		if text, ok := value.(string); ok && text != "" {
			all = append(all, text)
		}
		return true
	}
	fieldpath.Walk(r.Input.Spec, collect)
	fieldpath.Walk(r.Input.Environment, collect)
	for _, objects := range r.Input.Required {
		for _, object := range objects {
			fieldpath.Walk(object, collect)
		}
	}
	return all
}

// kindText names what a reference looks for.
func kindText(ref managed.Reference) string { return cmp.Or(ref.Kind, "managed resource") }
