package review

import (
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/review/compat"
)

// These are the differences in an API that its Composition shows, and its XRD does not.

// typeRefChange returns the difference where a Composition keeps its name and is for another version.
func typeRefChange(old, head *simulate.Module) []compat.Difference {
	if old.Manifests == nil || head.Manifests == nil || old.Name != head.Name {
		return nil
	}
	was, is := old.Manifests.CompositionObject, head.Manifests.CompositionObject
	if was == nil || is == nil || manifests.ComposedKind(was) != manifests.ComposedKind(is) {
		return nil // another kind is a change of the XRD's identity
	}
	before, after := was.Field("spec", "compositeTypeRef", "apiVersion"), is.Field("spec", "compositeTypeRef", "apiVersion")
	if before.Text() == after.Text() || before.Text() != old.XRD.API.APIVersion() {
		return nil
	}
	return []compat.Difference{{
		Class: compat.Identity, Path: after.Path.String(), Place: is.Doc.Place(after.Path),
		Description: fmt.Sprintf("changes from %s to %s, but the API server refuses to change it in a Composition that exists, so this one needs a new name", before.Text(), after.Text()),
	}}
}

// lostXRD returns the difference where a Composition is left, and its XRD is deleted.
func lostXRD(earlier discover.Target, head *simulate.Module) []compat.Difference {
	if head.Manifests == nil || head.Manifests.XRD != nil || head.Manifests.Meant != nil || earlier.Sources().XRD == nil {
		return nil
	}
	kind := earlier.Sources().Kind
	if kind != head.Manifests.Kind {
		return nil
	}
	return []compat.Difference{{
		Class: compat.Unclassified, Path: kind.String(), Place: head.Top,
		Description: "loses its XRD from the repository; uninstalling that deletes every XR, and all that they compose",
	}}
}

// connectionWriter is a renderer that gives an XR connection details of its own, as a Composition does.
type connectionWriter interface {
	ConnectionKeys() []string
}

// lostConnectionDetails returns what the connection secrets of a Composition's XRs no longer get.
// The comparison of the XRDs reports a key that leaves connectionSecretKeys.
func lostConnectionDetails(old, head *simulate.Module) []compat.Difference {
	was, wasWriter := old.Renderer.(connectionWriter)
	is, isWriter := head.Renderer.(connectionWriter)
	if !wasWriter || !isWriter || !old.XRD.Legacy || !head.XRD.Legacy {
		return nil
	}
	var differences []compat.Difference
	lose := func(path, description string) {
		differences = append(differences, compat.Difference{
			Class: compat.StatusLost, Path: path, Description: description, Place: head.Renderer.Place(renderer.PartResources, nil),
		})
	}
	kept := is.ConnectionKeys()
	published := slices.DeleteFunc(was.ConnectionKeys(), func(key string) bool {
		return key == renderer.Any || !publishes(old, key) || !publishes(head, key)
	})
	for _, key := range published {
		if !slices.Contains(kept, key) && !slices.Contains(kept, renderer.Any) {
			lose("the connection details", fmt.Sprintf("no step writes %q any more, so new connection secrets lack it", key))
		}
	}
	namespace := fieldpath.New("spec", "writeConnectionSecretsToNamespace")
	_, hadNamespace := namespace.Get(old.Manifests.CompositionObject.Doc.Value)
	_, hasNamespace := namespace.Get(head.Manifests.CompositionObject.Doc.Value)
	if len(published) > 0 && hadNamespace && !hasNamespace {
		lose(namespace.String(), "is removed, so new claims get no connection secret")
	}
	return differences
}

func publishes(m *simulate.Module, key string) bool {
	listed := m.XRD.XRD.Spec.ConnectionSecretKeys
	return len(listed) == 0 || slices.Contains(listed, key)
}
