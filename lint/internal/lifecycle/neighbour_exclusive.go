package lifecycle

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

// exclusive is something beside its own name that only one object can have.
type exclusive struct {
	clash
	// within names the namespace or the cluster in which it is unique.
	within string
}

// exclusivesOf lists a render's connection Secrets and node ports.
func exclusivesOf(r *simulate.Render) []exclusive {
	var all []exclusive
	for _, o := range simulate.WithWrapped(r.Objects()...) {
		spec := fieldpath.Root(o.Body).Get("spec")
		secret := spec.Get("writeConnectionSecretToRef")
		if name := secret.Get("name"); name.Text() != "" {
			message := fmt.Sprintf("names the same connection Secret, %q, and cannot write it, since the first XR's resource controls it", name.Text())
			text := name.Text() + " " + secret.Text("namespace")
			all = append(all, exclusive{clash{RuleSharedObject, o, name.Path, text, message}, cmp.Or(secret.Text("namespace"), o.Namespace())})
		}
		for _, port := range spec.Items("ports") {
			nodePort := port.Get("nodePort")
			if o.GroupKind == workload.Service && nodePort.Int(0) != 0 {
				message := fmt.Sprintf("asks for the same node port, %d, so the API server rejects its Service", nodePort.Int(0))
				all = append(all, exclusive{clash{RuleSharedObject, o, nodePort.Path, fmt.Sprint(nodePort.Int(0)), message}, clusterOf(o)})
			}
		}
	}
	return all
}

// sharedExclusives finds those that both XRs ask for. Where both render the very same object, that is the fault.
func sharedExclusives(first, second *simulate.Render) []clash {
	others := exclusivesOf(second)
	var clashes []clash
	for _, own := range exclusivesOf(first) {
		collides := func(other exclusive) bool {
			isSameObject := other.object.Name() == own.object.Name() && other.object.Namespace() == own.object.Namespace()
			return other.message == own.message && other.within == own.within && !isSameObject
		}
		if slices.ContainsFunc(others, collides) {
			clashes = append(clashes, own.clash)
		}
	}
	return clashes
}
