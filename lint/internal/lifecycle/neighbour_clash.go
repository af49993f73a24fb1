package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/crossplane/managed"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

// clash is something that two XRs both lay claim to.
type clash struct {
	rule   string
	object *simulate.Object
	path   fieldpath.Path
	// text is the name, or the labels, that both have.
	text    string
	message string
}

func clashesOf(first, second *simulate.Render) []clash {
	if second.Err != nil {
		return nil
	}
	clashes := slices.Concat(sharedObjects(first, second), sharedExclusives(first, second), sharedPods(first, second))
	return slices.DeleteFunc(clashes, func(c clash) bool {
		return first.Result.IsUnknown(fieldpath.New("resources", c.object.Key, "object").Join(c.object.InResource(c.path)))
	})
}

func sharedObjects(first, second *simulate.Render) []clash {
	type identity struct {
		kind                     schema.GroupKind
		cluster, namespace, name string
	}
	// Crossplane makes up a name that is not written, and no two are alike.
	identityOf := func(o *simulate.Object) identity {
		return identity{o.GroupKind, clusterOf(o), o.Namespace(), fieldpath.Text(o.Body, "metadata", "name")}
	}
	taken := map[identity]bool{}
	external := map[identity]*simulate.Object{}
	for _, o := range simulate.WithWrapped(second.Objects()...) {
		taken[identityOf(o)] = true
		external[identity{kind: o.GroupKind, name: managed.ExternalName(o.Body)}] = o
	}
	var clashes []clash
	for _, o := range simulate.WithWrapped(first.Objects()...) {
		id := identityOf(o)
		externalName := managed.ExternalName(o.Body)
		isShared := id.name != "" && taken[id]
		twin := external[identity{kind: o.GroupKind, name: externalName}]
		switch {
		case isShared && o.Wrapper == nil:
			clashes = append(clashes, clash{RuleSharedObject, o, compose.NamePath, id.name + " " + surroundings(o),
				fmt.Sprintf("renders it under the same name, %q, and cannot compose it, since the first XR controls it", id.name)})
		case isShared && owns(o.Wrapper):
			clashes = append(clashes, clash{RuleSharedObject, o, compose.NamePath, id.name + " " + surroundings(o),
				fmt.Sprintf("renders it under the same name, %q, so each overwrites it, and deleting either XR deletes it", id.name)})
		case externalName != "" && twin != nil && owns(o) && first.Input.Name != second.Input.Name && samePlace(o, twin):
			clashes = append(clashes, clash{RuleSharedObject, o, managed.ExternalNamePath, externalName,
				fmt.Sprintf("gives it the same external name, %q, so both manage one external resource, and deleting either XR deletes it", externalName)})
		}
	}
	return clashes
}

// clusterOf names the ProviderConfig that a wrapped manifest is applied with. It is "" for any other object.
func clusterOf(o *simulate.Object) string {
	if o.Wrapper == nil {
		return ""
	}
	ref := fieldpath.Root(o.Wrapper.Body).Get("spec", "providerConfigRef")
	if ref.Text("kind") == "ProviderConfig" {
		return o.Wrapper.Namespace() + "/" + ref.Text("name")
	}
	return cmp.Or(ref.Text("name"), "default")
}

// surroundings returns the names of an object's namespace and ProviderConfig, where the API sets them.
func surroundings(o *simulate.Object) string {
	names := ""
	if o.Wrapper != nil {
		names = fieldpath.Text(o.Wrapper.Body, "spec", "providerConfigRef", "name")
	}
	if o.Namespace() != o.Render.Input.Namespace {
		names += " " + o.Namespace()
	}
	return names
}

// owns reports whether a managed resource deletes what it stands for. One that does not may well be shared on purpose.
func owns(o *simulate.Object) bool { return !managed.Orphans(o.Body) }

// samePlace reports whether two managed resources of one external name stand for one external resource.
func samePlace(a, b *simulate.Object) bool {
	kind, _ := a.Render.Module.Managed(a)
	return kind.SamePlace(a.Body, b.Body)
}

// sharedPods finds the selectors that are meant for an XR's own pods, and take the other's too.
func sharedPods(first, second *simulate.Render) []clash {
	own, other := workload.NewGraph(first), workload.NewGraph(second)
	var clashes []clash
	for _, o := range own.Objects {
		selector, field := o.PodSelector()
		if selector == nil || selector.Empty() || o.GroupKind == workload.NetworkPolicy || len(own.Select(o.Namespace, selector)) == 0 {
			continue
		}
		// Where both XRs render the very same workload, that is the fault.
		isOthers := func(pods workload.Pods) bool {
			_, isOwn := own.Find(pods.Owner.GroupKind, pods.Owner.Namespace, pods.Owner.Name)
			return !isOwn && clusterOf(pods.Owner.Source.Unwrapped()) == clusterOf(o.Source.Unwrapped())
		}
		if !slices.ContainsFunc(other.Select(o.Namespace, selector), isOthers) {
			continue
		}
		effect := "so each Service sends requests to the pods of both"
		if o.GroupKind == workload.Budget {
			effect = "so two budgets cover each pod, and none can be evicted"
		}
		values := []string{surroundings(o.Source.Unwrapped())}
		requirements, _ := selector.Requirements()
		for _, requirement := range requirements {
			values = append(values, requirement.ValuesUnsorted()...)
		}
		clashes = append(clashes, clash{RuleSharedSelector, o.Source, field.Path, strings.Join(values, " "),
			fmt.Sprintf("has pods that %s matches too, %s", selector, effect)})
	}
	return clashes
}
