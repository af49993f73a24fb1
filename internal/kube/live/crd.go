package live

import (
	"fmt"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// DryRunCRD asks whether the CRD could be created or, where the cluster has it, applied over that.
func (c *Cluster) DryRunCRD(crd *extv1.CustomResourceDefinition) (Answer, error) {
	// A cluster accepts a CRD whose kind is taken, and then never establishes it.
	kind := schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}
	served, err := c.Served(kind)
	if err != nil {
		return Answer{}, err
	}
	if served.Plural != "" && served.Plural != crd.Spec.Names.Plural {
		return Answer{Outcome: Refused, Message: fmt.Sprintf("%s is taken by the CRD %s.%s", kind, served.Plural, kind.Group), Path: parsePath("spec.names.kind")}, nil
	}
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(crd)
	if err != nil {
		return Answer{}, err
	}
	object["apiVersion"], object["kind"] = extv1.SchemeGroupVersion.String(), "CustomResourceDefinition"
	delete(object, "status")
	return c.remember(object, true)
}

// CRD returns the definition of a kind, or nil if the cluster does not serve it.
func (c *Cluster) CRD(kind schema.GroupKind) (*extv1.CustomResourceDefinition, error) {
	served, err := c.Served(kind)
	if err != nil || served.Plural == "" {
		return nil, err
	}
	resource := extv1.SchemeGroupVersion.WithResource("customresourcedefinitions")
	object, err := c.objects.Resource(resource).Get(c.ctx, served.Plural+"."+kind.Group, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil // an aggregated API serves it
	} else if err != nil {
		return nil, fmt.Errorf("read the CRD of %s: %w", kind, err)
	}
	crd := &extv1.CustomResourceDefinition{}
	return crd, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, crd)
}
