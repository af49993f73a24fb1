package composition

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

const (
	// claimSuffix stands for the five random characters behind a claim's name.
	claimSuffix       = "-x7k2p"
	secondClaimSuffix = "-m4q9w"
	// created is the time of all that Crossplane has done before the first step.
	created = "2025-01-01T00:00:00Z"
)

// scopeOf returns the XRD's scope or, with no XRD, what the input and the Composition suggest.
func (c *Composition) scopeOf(in renderer.Input) string {
	switch {
	case c.around.Scope != "":
		return c.around.Scope
	case c.Legacy() || in.Spec["claimRef"] != nil || in.Spec["writeConnectionSecretToRef"] != nil:
		return legacyCluster
	case in.Namespace != "":
		return namespaced
	}
	return "Cluster"
}

// composite returns the XR as the first step is given it.
func (c *Composition) composite(in renderer.Input) renderer.Object {
	xr := &unstructured.Unstructured{Object: renderer.Object{
		"apiVersion": c.around.APIVersion, "kind": c.around.Kind,
		"metadata": step.CarryObject(in.Metadata), "spec": step.CarryObject(in.Spec), "status": step.CarryObject(in.Status),
	}}
	metadata := xr.Object["metadata"].(renderer.Object)
	spec := xr.Object["spec"].(renderer.Object)
	scope := c.scopeOf(in)
	name := cmp.Or(in.Name, "demo")
	namespace := cmp.Or(in.Namespace, "default")

	xr.SetName(name)
	xr.SetNamespace("")
	if scope == namespaced {
		xr.SetNamespace(namespace)
	}
	if c.around.ClaimKind != "" && !in.Unclaimed && spec["claimRef"] == nil {
		c.bindClaim(xr, name, namespace, in.Second)
	}
	identity := xr.GroupVersionKind().String() + "\x00" + xr.GetNamespace() + "\x00" + xr.GetName()
	setDefault(metadata, "uid", uuid.NewSHA1(uuid.Nil, []byte(identity)).String())
	setDefault(metadata, "creationTimestamp", created)
	setDefault(metadata, "generation", int64(1))
	setDefault(metadata, "resourceVersion", "1")
	setDefault(child(metadata, "labels"), "crossplane.io/composite", xr.GetName())
	setDefault(xr.Object["status"].(renderer.Object), "conditions", []any{renderer.Object{
		"type": "Responsive", "status": "True", "reason": "WatchCircuitClosed", "lastTransitionTime": created,
	}})

	machinery := spec
	if scope != legacyCluster {
		machinery = child(spec, "crossplane")
	}
	own := fieldpath.Text(c.doc.Value, "metadata", "name")
	setDefault(machinery, "compositionRef", renderer.Object{"name": own})
	setDefault(machinery, "compositionRevisionRef", renderer.Object{"name": own + "-0000000"})
	setDefault(machinery, "compositionUpdatePolicy", "Automatic")
	if len(in.Observed) > 0 {
		setDefault(machinery, "resourceRefs", references(in.Observed))
	}
	secrets := fieldpath.Text(c.doc.Value, "spec", "writeConnectionSecretsToNamespace")
	if scope == legacyCluster && secrets != "" {
		setDefault(spec, "writeConnectionSecretToRef", renderer.Object{"name": metadata["uid"], "namespace": secrets})
	}
	return xr.Object
}

// bindClaim turns a claim into the XR that Crossplane creates for it.
func (c *Composition) bindClaim(xr *unstructured.Unstructured, name, namespace string, second bool) {
	const maxName = 63
	xr.SetName(name + claimSuffix)
	if second {
		xr.SetName(name + secondClaimSuffix)
	}
	if room := maxName - len(claimSuffix); len(name) > room {
		// The random characters still tell two long names apart.
		xr.SetName(name[:room] + "-" + uuid.NewSHA1(uuid.Nil, []byte(name)).String()[:len(claimSuffix)-1])
	}
	xr.SetGenerateName(name + "-")
	metadata := xr.Object["metadata"].(renderer.Object)
	delete(metadata, "uid")
	labels := child(metadata, "labels")
	annotations, _ := metadata["annotations"].(renderer.Object)
	maps.DeleteFunc(labels, isKubernetesOwn)
	maps.DeleteFunc(annotations, isKubernetesOwn)
	labels["crossplane.io/claim-name"] = name
	labels["crossplane.io/claim-namespace"] = namespace

	spec := xr.Object["spec"].(renderer.Object)
	for _, claimsOwn := range []string{"writeConnectionSecretToRef", "compositeDeletePolicy", "resourceRef"} {
		delete(spec, claimsOwn)
	}
	spec["claimRef"] = renderer.Object{"apiVersion": c.around.APIVersion, "kind": c.around.ClaimKind, "name": name, "namespace": namespace}
}

// isKubernetesOwn reports whether a claim's label or annotation is one that its XR is not given.
func isKubernetesOwn(key string, _ any) bool {
	domain, _, _ := strings.Cut(key, "/")
	return strings.HasSuffix(domain, "kubernetes.io") || strings.HasSuffix(domain, "k8s.io")
}

func references(observed map[string]renderer.Object) []any {
	var list []any
	for _, key := range slices.Sorted(maps.Keys(observed)) {
		object := observed[key]
		list = append(list, renderer.Object{"apiVersion": object["apiVersion"], "kind": object["kind"], "name": fieldpath.Text(object, "metadata", "name")})
	}
	return list
}

func setDefault(object renderer.Object, key string, value any) {
	if object[key] == nil {
		object[key] = value
	}
}

// child returns the map under a key, which it adds if need be.
func child(object renderer.Object, key string) renderer.Object {
	found, isMap := object[key].(renderer.Object)
	if !isMap {
		found = renderer.Object{}
		object[key] = found
	}
	return found
}
