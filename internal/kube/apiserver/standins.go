package apiserver

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/resolver"
)

// Where a verdict depends on the state of a cluster, this file stands in for one that accepts.

var anyResource = resolver.ResourceResolverFunc(func(schema.GroupVersionKind) (schema.GroupVersionResource, error) {
	return schema.GroupVersionResource{}, nil
})

// adminNamespaces lets a claim in any namespace ask for administrative access to a device.
type adminNamespaces struct {
	corev1client.NamespaceInterface
}

func (adminNamespaces) Get(context.Context, string, metav1.GetOptions) (*corev1.Namespace, error) {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{resourcev1.DRAAdminNamespaceLabelKey: "true"}}}, nil
}

// age does to a stored object what controllers have done by the time that it is updated,
// where that changes the verdict.
func age(stored runtime.Object) {
	switch stored := stored.(type) {
	case *core.PersistentVolumeClaim:
		// A bound claim may grow, and may not shrink.
		stored.Status.Phase = core.ClaimBound
		stored.Status.Capacity = stored.Spec.Resources.Requests.DeepCopy()
	case *apiextensions.CustomResourceDefinition:
		// The scope and kind of an established CRD are fixed.
		stored.Status.AcceptedNames = stored.Spec.Names
		stored.Status.Conditions = []apiextensions.CustomResourceDefinitionCondition{
			{Type: apiextensions.Established, Status: apiextensions.ConditionTrue},
		}
	}
}

// settleTimes removes a reading of the clock, so that two runs store the same object.
func settleTimes(accepted runtime.Object) {
	if volume, ok := accepted.(*core.PersistentVolume); ok {
		volume.Status.LastPhaseTransitionTime = volume.CreationTimestamp.DeepCopy()
	}
}
