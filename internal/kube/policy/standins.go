package policy

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/client-go/tools/cache"
)

// These stand in for what Kubernetes' dispatcher would ask of a cluster.

// oneNamespace lists the namespace of a request.
type oneNamespace struct{ namespace *corev1.Namespace }

func (n oneNamespace) Get(string) (*corev1.Namespace, error) { return n.namespace, nil }

func (n oneNamespace) List(labels.Selector) ([]*corev1.Namespace, error) {
	return []*corev1.Namespace{n.namespace}, nil
}

// parameters is an informer, and its lister, over the objects of one kind.
type parameters []*unstructured.Unstructured

func (p parameters) Informer() cache.SharedIndexInformer { return synced{} }
func (p parameters) Lister() cache.GenericLister         { return p }

// ByNamespace prefers an object that names the namespace to its namesake that names none.
func (p parameters) ByNamespace(namespace string) cache.GenericNamespaceLister {
	var found parameters
	for _, wanted := range []string{namespace, ""} {
		for _, object := range p {
			if _, err := found.Get(object.GetName()); err != nil && object.GetNamespace() == wanted {
				found = append(found, object)
			}
		}
	}
	return found
}

func (p parameters) Get(name string) (runtime.Object, error) {
	if i := slices.IndexFunc(p, func(object *unstructured.Unstructured) bool { return object.GetName() == name }); i >= 0 {
		return p[i], nil
	}
	return nil, apierrors.NewNotFound(schema.GroupResource{}, name)
}

func (p parameters) List(selector labels.Selector) (found []runtime.Object, _ error) {
	for _, object := range p {
		if selector.Matches(labels.Set(object.GetLabels())) {
			found = append(found, object)
		}
	}
	return found, nil
}

type synced struct{ cache.SharedIndexInformer }

func (synced) HasSynced() bool { return true }

// recorder keeps every decision, where the dispatcher returns only the first denial, and
// notes whether an expression asked for the cluster's RBAC.
type recorder struct {
	definition *definition
	results    []validating.ValidateResult
	authorized bool
}

func (r *recorder) Validate(ctx context.Context, resource schema.GroupVersionResource, attributes *admission.VersionedAttributes,
	params runtime.Object, namespace *corev1.Namespace, budget int64, authz authorizer.UnconditionalAuthorizer,
) validating.ValidateResult {
	result := r.definition.validator().Validate(ctx, resource, attributes, params, namespace, budget, authz)
	r.results = append(r.results, result)
	return result
}

func (r *recorder) CompileError() error { return r.definition.validator().CompileError() }

func (r *recorder) Authorize(context.Context, authorizer.Attributes) (authorizer.Decision, string, error) {
	r.authorized = true
	return authorizer.DecisionNoOpinion, "", nil
}
