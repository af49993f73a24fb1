package policy

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
)

// Action is what comes of a decision.
type Action int

// The first three are a binding's validationActions. The others say why there is no verdict.
const (
	Deny Action = iota
	Warn
	Audit
	NamespaceUnknown
	ParameterUnknown
	NeedsCluster
)

// Decision is one thing that a binding has against an object, or why it cannot say.
type Decision struct {
	Action          Action
	Policy, Binding string
	// Validation is the index of the one that failed, or -1.
	Validation int
	Message    string
	// Update is set where the object may be created, but not applied again.
	Update bool
	// Path is the object's field that the validation is most likely about.
	Path fieldpath.Path
	// Place is in the policy's or the binding's file.
	Place source.Place
}

// Request is an object that the API server has accepted so far.
type Request struct {
	Sent   map[string]any
	Stored *apiserver.Stored
	Plural string
	// Namespace is "" for a cluster-scoped object. Rendered is that Namespace, if the module makes it.
	Namespace string
	Rendered  map[string]any
}

type digest = [sha256.Size]byte

// Judge puts the object's creation, and its next apply, to each binding.
func (a *Admission) Judge(ctx context.Context, r Request) []Decision {
	key, _ := json.Marshal([]any{r.Sent, r.Rendered, r.Plural, r.Namespace}) // rendered objects are JSON
	return a.verdicts.Get(sha256.Sum256(key), func() []Decision {
		object := r.Stored.Object()
		if group := (&unstructured.Unstructured{Object: object}).GroupVersionKind().Group; group == registration.GroupName && strings.Contains(r.Plural, "admissionpolic") {
			return nil // a cluster exempts these, so that no policy can lock itself in
		}
		var all []Decision
		for _, b := range a.bindings {
			var decisions []Decision
			for _, update := range []bool{false, true} {
				judge := func(object map[string]any) []Decision { return b.judge(ctx, a.call(r, object, update)) }
				for _, d := range judge(object) {
					same := func(other Decision) bool { return other.Validation == d.Validation && other.Action == d.Action }
					if slices.ContainsFunc(decisions, same) {
						continue
					}
					d.Update = update
					if d.Validation >= 0 {
						d.Path = subject(b.policy.Spec, d.Validation, object, func(trial map[string]any) bool { return slices.ContainsFunc(judge(trial), same) })
					}
					decisions = append(decisions, d)
				}
			}
			all = append(all, decisions...)
		}
		return all
	})
}

func (a *Admission) call(r Request, body map[string]any, update bool) call {
	object := &unstructured.Unstructured{Object: body}
	kind := object.GroupVersionKind()
	var old, options runtime.Object = nil, &metav1.CreateOptions{}
	operation := admission.Create
	if update {
		old = object
		options = &metav1.UpdateOptions{}
		operation = admission.Update
	}
	namespace, name, _ := strings.Cut(cmp.Or(a.settings.ServiceAccount, "crossplane-system/crossplane"), "/")
	account := &user.DefaultInfo{Name: serviceaccount.MakeUsername(namespace, name), Groups: append(serviceaccount.MakeGroupNames(namespace), user.AllAuthenticated)}
	c := call{Attributes: admission.NewAttributesRecord(object, old, kind, r.Namespace, object.GetName(),
		kind.GroupVersion().WithResource(r.Plural), "", operation, options, false, account)}

	switch known := a.namespaces[r.Namespace]; {
	case r.Rendered != nil:
		rendered := unstructured.Unstructured{Object: r.Rendered}
		c.namespace = newNamespace(r.Namespace, rendered.GetLabels())
		c.namespace.Annotations = rendered.GetAnnotations()
	case known != nil:
		c.namespace = known
	default:
		c.namespace = newNamespace(r.Namespace, a.settings.NamespaceLabels)
		c.guessed = a.settings.NamespaceLabels == nil && r.Namespace != ""
	}
	return c
}

func newNamespace(name string, labels map[string]string) *corev1.Namespace {
	all := map[string]string{corev1.LabelMetadataName: name}
	maps.Copy(all, labels)
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: all}, Status: corev1.NamespaceStatus{Phase: corev1.NamespaceActive}}
}
