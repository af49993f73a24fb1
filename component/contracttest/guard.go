package contracttest

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	kubernetes "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/cuegate/cuegate/component"
)

// guard refuses, and remembers, each use of a kind that the contract does not declare.
type guard struct {
	crds   []component.CRD
	scheme *runtime.Scheme

	mu       sync.Mutex
	breached []string
}

func isBuiltIn(group string) bool { return builtInGroups()[group] }

var builtInGroups = sync.OnceValue(func() map[string]bool {
	groups := map[string]bool{"apiextensions.k8s.io": true, "apiregistration.k8s.io": true}
	for kind, goType := range kubernetes.Scheme.AllKnownTypes() {
		// Programs add their own types to this scheme.
		if strings.HasPrefix(goType.PkgPath(), "k8s.io/api/") {
			groups[kind.Group] = true
		}
	}
	return groups
})

// breach says how using a kind breaks the contract, or returns "".
func (g *guard) breach(kind schema.GroupVersionKind) string {
	if isBuiltIn(kind.Group) {
		return ""
	}
	var versions []string
	for _, crd := range g.crds {
		if crd.Group == kind.Group && crd.Kind == kind.Kind {
			if crd.Version == "" || crd.Version == kind.Version {
				return ""
			}
			versions = append(versions, crd.Version)
		}
	}
	if len(versions) > 0 {
		return fmt.Sprintf("%s %s is used at %s, but requires.crds declares it at %s", kind.Group, kind.Kind, kind.Version, strings.Join(versions, ", "))
	}
	return fmt.Sprintf("%s %s is used, but requires.crds does not declare it", kind.Group, kind.Kind)
}

func (g *guard) kind(kind schema.GroupVersionKind) error {
	breach := g.breach(kind)
	if breach == "" {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if !slices.Contains(g.breached, breach) {
		g.breached = append(g.breached, breach)
	}
	return &meta.NoKindMatchError{GroupKind: kind.GroupKind(), SearchedVersions: []string{kind.Version}}
}

func (g *guard) breaches() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Sorted(slices.Values(g.breached))
}

func (g *guard) object(object runtime.Object) error {
	kind, err := apiutil.GVKForObject(object, g.scheme)
	if err != nil {
		return err
	}
	return g.kind(kind)
}

func (g *guard) list(list client.ObjectList) error {
	kind, err := apiutil.GVKForObject(list, g.scheme)
	if err != nil {
		return err
	}
	kind.Kind = strings.TrimSuffix(kind.Kind, "List")
	return g.kind(kind)
}

func (g *guard) applied(configuration runtime.ApplyConfiguration) error {
	var head metav1.TypeMeta
	data, err := json.Marshal(configuration)
	if err == nil {
		err = json.Unmarshal(data, &head)
	}
	if err != nil {
		return err
	}
	return g.kind(head.GroupVersionKind())
}

// mapper knows the kinds that the cluster has. Asking it is no breach: that is how a program
// finds out whether an optional CRD is installed.
func (g *guard) mapper() meta.RESTMapper {
	served := runtime.NewScheme()
	for kind := range g.scheme.AllKnownTypes() {
		if kind.Version != runtime.APIVersionInternal && g.breach(kind) == "" {
			served.AddKnownTypeWithName(kind, &unstructured.Unstructured{})
		}
	}
	for _, crd := range g.crds {
		if crd.Version != "" {
			served.AddKnownTypeWithName(schema.GroupVersionKind{Group: crd.Group, Version: crd.Version, Kind: crd.Kind}, &unstructured.Unstructured{})
		}
	}
	return testrestmapper.TestOnlyStaticRESTMapper(served)
}

// unless returns a refusal, or else makes the call.
func unless(refusal error, call func() error) error {
	if refusal != nil {
		return refusal
	}
	return call()
}

func (g *guard) around(inner client.WithWatch) client.WithWatch {
	return interceptor.NewClient(inner, interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, o client.Object, opts ...client.GetOption) error {
			return unless(g.object(o), func() error { return c.Get(ctx, key, o, opts...) })
		},
		List: func(ctx context.Context, c client.WithWatch, list client.ObjectList, opts ...client.ListOption) error {
			return unless(g.list(list), func() error { return c.List(ctx, list, opts...) })
		},
		Watch: func(ctx context.Context, c client.WithWatch, list client.ObjectList, opts ...client.ListOption) (watch.Interface, error) {
			if err := g.list(list); err != nil {
				return nil, err
			}
			return c.Watch(ctx, list, opts...)
		},
		Create: func(ctx context.Context, c client.WithWatch, o client.Object, opts ...client.CreateOption) error {
			return unless(g.object(o), func() error { return c.Create(ctx, o, opts...) })
		},
		Update: func(ctx context.Context, c client.WithWatch, o client.Object, opts ...client.UpdateOption) error {
			return unless(g.object(o), func() error { return c.Update(ctx, o, opts...) })
		},
		Patch: func(ctx context.Context, c client.WithWatch, o client.Object, patch client.Patch, opts ...client.PatchOption) error {
			return unless(g.object(o), func() error { return c.Patch(ctx, o, patch, opts...) })
		},
		Apply: func(ctx context.Context, c client.WithWatch, o runtime.ApplyConfiguration, opts ...client.ApplyOption) error {
			return unless(g.applied(o), func() error { return c.Apply(ctx, o, opts...) })
		},
		Delete: func(ctx context.Context, c client.WithWatch, o client.Object, opts ...client.DeleteOption) error {
			return unless(g.object(o), func() error { return c.Delete(ctx, o, opts...) })
		},
		DeleteAllOf: func(ctx context.Context, c client.WithWatch, o client.Object, opts ...client.DeleteAllOfOption) error {
			return unless(g.object(o), func() error { return c.DeleteAllOf(ctx, o, opts...) })
		},
		SubResourceGet: func(ctx context.Context, c client.Client, name string, o, sub client.Object, opts ...client.SubResourceGetOption) error {
			return unless(g.object(o), func() error { return c.SubResource(name).Get(ctx, o, sub, opts...) })
		},
		SubResourceCreate: func(ctx context.Context, c client.Client, name string, o, sub client.Object, opts ...client.SubResourceCreateOption) error {
			return unless(g.object(o), func() error { return c.SubResource(name).Create(ctx, o, sub, opts...) })
		},
		SubResourceUpdate: func(ctx context.Context, c client.Client, name string, o client.Object, opts ...client.SubResourceUpdateOption) error {
			return unless(g.object(o), func() error { return c.SubResource(name).Update(ctx, o, opts...) })
		},
		SubResourcePatch: func(ctx context.Context, c client.Client, name string, o client.Object, patch client.Patch, opts ...client.SubResourcePatchOption) error {
			return unless(g.object(o), func() error { return c.SubResource(name).Patch(ctx, o, patch, opts...) })
		},
		SubResourceApply: func(ctx context.Context, c client.Client, name string, o runtime.ApplyConfiguration, opts ...client.SubResourceApplyOption) error {
			return unless(g.applied(o), func() error { return c.SubResource(name).Apply(ctx, o, opts...) })
		},
	})
}
