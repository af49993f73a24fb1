// Package managed says what a provider does with a managed resource. It learns that from the
// resource's CRD, and from the conventions that crossplane-runtime gives every provider.
package managed

import (
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Is reports whether an object is a managed resource. Its CRD may be nil: spec.forProvider then shows it.
func Is(crd *extv1.CustomResourceDefinition, body renderer.Object) bool {
	if crd != nil && slices.Contains(crd.Spec.Names.Categories, "managed") {
		return true
	}
	return fieldpath.Root(body).Get("spec", "forProvider").Written
}

// PoliciesPath is where a managed resource lists what its provider may do.
var PoliciesPath = fieldpath.New("spec", "managementPolicies")

// The actions that spec.managementPolicies can list.
const (
	All            = "*"
	Observe        = "Observe"
	Create         = "Create"
	Update         = "Update"
	Delete         = "Delete"
	LateInitialize = "LateInitialize"
)

// Policies are the actions that a provider may take. An empty list pauses the resource.
type Policies []string

// PoliciesOf returns an object's policies, or the default.
func PoliciesOf(body renderer.Object) Policies {
	list := fieldpath.Root(body).Get("spec", "managementPolicies")
	if list.Value == nil {
		return Policies{All}
	}
	policies := Policies{}
	for _, item := range list.Items() {
		policies = append(policies, item.Text())
	}
	return policies
}

// Allow reports whether the provider may take an action.
func (p Policies) Allow(action string) bool {
	return slices.Contains(p, All) || slices.Contains(p, action)
}

// Orphans reports whether the cloud resource stays when its object is deleted.
// Policies other than the default win over spec.deletionPolicy.
func Orphans(body renderer.Object) bool {
	policies := PoliciesOf(body)
	if !slices.Contains(policies, All) {
		return !policies.Allow(Delete)
	}
	return fieldpath.Text(body, "spec", "deletionPolicy") == "Orphan"
}

// ExternalNamePath is the annotation that holds the name or ID of the cloud resource.
var ExternalNamePath = fieldpath.New("metadata", "annotations", "crossplane.io/external-name")

// ExternalName returns the annotation's value, or "".
func ExternalName(body renderer.Object) string {
	value, _ := ExternalNamePath.Get(body)
	name, _ := value.(string)
	return name
}

// IsProviderConfig reports whether a kind holds a provider's settings. Every provider names it so.
func IsProviderConfig(kind string) bool {
	return kind == "ProviderConfig" || kind == "ClusterProviderConfig"
}

// supported lists the sets of policies that crossplane-runtime accepts, each in alphabetical order.
// Its reconciler is not imported, since that would link all of controller-runtime.
var supported = []string{
	"", "*", "Observe", "Delete Observe", "Observe Update", "LateInitialize Observe", "LateInitialize Observe Update",
	"Create Observe", "Create Delete Observe", "Create LateInitialize Observe", "Create Delete LateInitialize Observe",
	"Create Observe Update", "Create Delete Observe Update", "Create LateInitialize Observe Update", "Create Delete LateInitialize Observe Update",
}

// Supported reports whether a provider accepts the policies. A CRD admits any set of them. A set
// with an action that we do not know is left to the CRD.
func (p Policies) Supported() bool {
	known := []string{All, Observe, Create, Update, Delete, LateInitialize}
	if slices.ContainsFunc(p, func(action string) bool { return !slices.Contains(known, action) }) {
		return true
	}
	return slices.Contains(supported, strings.Join(slices.Compact(slices.Sorted(slices.Values(p))), " "))
}
