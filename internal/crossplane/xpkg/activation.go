package xpkg

import (
	"github.com/crossplane/crossplane/apis/v2/apiextensions/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CrossplaneWithPolicies is the range of the versions of Crossplane that let a Configuration hold an activation policy.
const CrossplaneWithPolicies = ">=v2.0.3-0"

// ActivationPolicy returns the ManagedResourceActivationPolicy that has Crossplane create some providers' CRDs, given as PLURAL.GROUP.
func ActivationPolicy(name string, crds []string) *v1alpha1.ManagedResourceActivationPolicy {
	policy := &v1alpha1.ManagedResourceActivationPolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.SchemeGroupVersion.String(), Kind: v1alpha1.ManagedResourceActivationPolicyKind},
		ObjectMeta: metav1.ObjectMeta{Name: name},
	}
	for _, crd := range crds {
		policy.Spec.Activations = append(policy.Spec.Activations, v1alpha1.ActivationPolicy(crd))
	}
	return policy
}
