package simulate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	xpfieldpath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/renderer"
)

var manifestPath = fieldpath.New("spec", "forProvider", "manifest")

// isWrapper reports whether a kind is provider-kubernetes' Object, cluster-scoped or namespaced.
func isWrapper(kind schema.GroupKind) bool {
	return kind.Kind == "Object" && (kind.Group == "kubernetes.crossplane.io" || kind.Group == "kubernetes.m.crossplane.io")
}

// unwrap sets Wrapped. The provider applies a manifest as it is, but for a missing name.
func (o *Object) unwrap() {
	written, _ := manifestPath.Get(o.Body)
	manifest, _ := written.(renderer.Object)
	if !isWrapper(o.GroupKind) || manifest == nil {
		return
	}
	sent := apply.Normalize(manifest)
	if sent["metadata"] == nil {
		sent["metadata"] = renderer.Object{}
	}
	metadata, _ := sent["metadata"].(renderer.Object)
	if metadata != nil && (metadata["name"] == nil || metadata["name"] == "") {
		metadata["name"] = o.Name()
	}
	o.Wrapped = &Object{
		Render: o.Render, Key: o.Key, Ready: o.Ready, Held: o.Held, Wrapper: o,
		Body: manifest, Sent: sent, GroupKind: compose.GroupKind(manifest),
	}
	o.Wrapped.unwrap()
}

// WithWrapped returns the objects, each followed by the manifest that it wraps. A manifest is left
// out if its wrapper is rejected because of it, so that one fault is told once.
func WithWrapped(objects ...*Object) []*Object {
	all := make([]*Object, 0, len(objects))
	for _, o := range objects {
		all = append(all, o)
		inManifest := func(p apply.Problem) bool { return p.Path.HasPrefix(manifestPath) }
		if o.Wrapped != nil && !slices.ContainsFunc(o.Verdict.Refusals, inManifest) {
			all = append(all, WithWrapped(o.Wrapped)...)
		}
	}
	return all
}

// Unwrapped returns what the object brings into being: its manifest, or else itself.
func (o *Object) Unwrapped() *Object {
	if o.Wrapped != nil {
		return o.Wrapped
	}
	return o
}

// InResource turns a path in the object into one in the composed resource that holds it.
func (o *Object) InResource(path fieldpath.Path) fieldpath.Path {
	if o.Wrapper == nil {
		return path
	}
	return o.Wrapper.InResource(manifestPath.Join(path))
}

// AsProviderApplies corrects the verdict on a wrapped manifest for what its wrapper says.
func (o *Object) AsProviderApplies(verdict apply.Verdict) apply.Verdict {
	spec := fieldpath.Root(o.Wrapper.Body).Get("spec")
	refusals := slices.Clone(verdict.Refusals)
	if o.Kind.Namespaced && fieldpath.Text(o.Sent, "metadata", "namespace") == "" {
		refusals = append(refusals, apply.Problem{
			Path: fieldpath.New("metadata", "namespace"), Class: apply.Missing,
			Message: "required, since provider-kubernetes gives a manifest no namespace",
		})
	}
	patched := patchedPaths(spec)
	mayCreate := allows(spec, "Create")
	refusals = slices.DeleteFunc(refusals, func(p apply.Problem) bool {
		if p.Class != apply.UnknownField && concernsAny(p, patched) {
			return true
		}
		// The rest of an object that is only observed or updated is in the cluster.
		isShape := p.Class == apply.UnknownField || p.Class == apply.WrongType
		return !mayCreate && !isShape && !p.Path.HasPrefix(fieldpath.New("metadata"))
	})
	if len(refusals) == 0 {
		verdict.Refusals = nil
		return verdict
	}
	if !allows(spec, "Delete") && !slices.ContainsFunc(refusals, isNotOmission) {
		return apply.NotChecked(fmt.Sprintf("it lacks %s, so it is assumed to patch an object that exists", refusals[0].Path))
	}
	return apply.Verdict{Refusals: refusals}
}

func concernsAny(p apply.Problem, paths []fieldpath.Path) bool {
	for _, path := range paths {
		overlaps := func(other fieldpath.Path) bool { return path.HasPrefix(other) || other.HasPrefix(path) }
		if overlaps(p.Path) || slices.ContainsFunc(p.Also, overlaps) {
			return true
		}
	}
	return false
}

func isNotOmission(p apply.Problem) bool {
	return p.Class != apply.Missing || p.Path.HasPrefix(fieldpath.New("metadata"))
}

// patchedPaths lists the fields of a manifest that the provider fills from other objects.
func patchedPaths(spec fieldpath.Field) []fieldpath.Path {
	var paths []fieldpath.Path
	for _, reference := range spec.Items("references") {
		from := reference.Text("patchesFrom", "fieldPath")
		segments, err := xpfieldpath.Parse(cmp.Or(reference.Text("toFieldPath"), from))
		if from == "" || err != nil {
			continue
		}
		var path fieldpath.Path
		for _, segment := range segments {
			if segment.Type == xpfieldpath.SegmentIndex {
				path = path.Index(int(segment.Index))
			} else {
				path = path.Key(segment.Field)
			}
		}
		paths = append(paths, path)
	}
	return paths
}

// allows reports whether a wrapper's policies let the provider create, or delete, its manifest.
func allows(spec fieldpath.Field, action string) bool {
	if action == "Delete" && spec.Text("deletionPolicy") == "Orphan" {
		return false
	}
	// v1alpha1 has one word, such as ObserveDelete.
	if policy := spec.Text("managementPolicy"); policy != "" {
		return policy == "Default" || strings.Contains(policy, action)
	}
	policies, isSet := spec.Get("managementPolicies").Value.([]any)
	return !isSet || slices.Contains(policies, "*") || slices.Contains(policies, any(action))
}
