// Package contracttest holds a component to its contract, in the component's own tests.
package contracttest

import (
	"cmp"
	"reflect"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kubernetes "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/cuegate/cuegate/component"
)

// defaultValue is that of every key and variable which the test gives no other.
const defaultValue = "contract-test"

// Env is a cluster that has what a contract declares, and nothing more.
type Env struct {
	// Client answers a call for any other custom kind, or version, as a cluster with no such CRD
	// does. The test then fails when it ends, even if the caller hid the error.
	Client client.WithWatch
}

// Option changes what New makes.
type Option func(*options)

type options struct {
	schemes    []*runtime.Scheme
	namespace  string
	objects    []client.Object
	containers []string
	values     map[string]string
	builders   []func(*fake.ClientBuilder)
}

// WithScheme adds the component's API types to Kubernetes' own. The scheme is not changed.
func WithScheme(scheme *runtime.Scheme) Option {
	return func(o *options) { o.schemes = append(o.schemes, scheme) }
}

// InNamespace sets the namespace that the component runs in, which holds the Secrets and ConfigMaps
// for which the contract names none. The default is "default".
func InNamespace(namespace string) Option {
	return func(o *options) { o.namespace = namespace }
}

// WithObjects adds objects, such as the one to reconcile. A Secret or ConfigMap that the contract
// names gives values to its keys, and must have no others.
func WithObjects(objects ...client.Object) Option {
	return func(o *options) { o.objects = append(o.objects, objects...) }
}

// WithContainer sets the variables of the entry with this name or image pattern; "" is the entry
// with neither. It uses t.Setenv, so the test cannot be parallel.
func WithContainer(entry string) Option {
	return func(o *options) { o.containers = append(o.containers, entry) }
}

// WithEnvValue gives one of the variables that WithContainer sets a value other than "contract-test".
func WithEnvValue(name, value string) Option {
	return func(o *options) { o.values[name] = value }
}

// WithBuilder changes the fake client before it is built, as a field index needs.
func WithBuilder(change func(*fake.ClientBuilder)) Option {
	return func(o *options) { o.builders = append(o.builders, change) }
}

// New returns a fake cluster with exactly what the contract declares.
func New(t testing.TB, c *component.Contract, with ...Option) *Env {
	t.Helper()
	o := options{schemes: []*runtime.Scheme{kubernetes.Scheme}, namespace: metav1.NamespaceDefault, values: map[string]string{}}
	for _, option := range with {
		option(&o)
	}
	o.setVariables(t, c)

	g := &guard{crds: c.Requires.CRDs, scheme: runtime.NewScheme()}
	builder := fake.NewClientBuilder().WithScheme(g.scheme)
	for _, scheme := range o.schemes {
		for kind, goType := range scheme.AllKnownTypes() {
			object := reflect.New(goType).Interface().(runtime.Object)
			g.scheme.AddKnownTypeWithName(kind, object)
			// Nearly every CRD with a status serves it as a subresource.
			if _, hasStatus := goType.FieldByName("Status"); hasStatus && !isBuiltIn(kind.Group) {
				if resource, ok := reflect.New(goType).Interface().(client.Object); ok {
					builder.WithStatusSubresource(resource)
				}
			}
		}
	}
	for _, object := range o.objects {
		if err := g.object(object); err != nil {
			t.Fatalf("outside the contract: WithObjects is given %q: %v", object.GetName(), err)
		}
	}
	builder.WithObjects(o.declaredAndGiven(t, c)...).WithRESTMapper(g.mapper())
	for _, change := range o.builders {
		change(builder)
	}
	t.Cleanup(func() {
		for _, breach := range g.breaches() {
			t.Errorf("outside the contract: %s", breach)
		}
	})
	return &Env{Client: g.around(builder.Build())}
}

func (o *options) setVariables(t testing.TB, c *component.Contract) {
	t.Helper()
	set := map[string]bool{}
	for _, container := range o.containers {
		for _, entry := range entries(t, c, container) {
			for _, name := range entry.Env {
				set[name] = true
				t.Setenv(name, cmp.Or(o.values[name], defaultValue))
			}
		}
	}
	for name := range o.values {
		if !set[name] {
			t.Fatalf("outside the contract: %s is given a value, but no entry that WithContainer selects lists it under env", name)
		}
	}
}

// declaredAndGiven returns copies of the test's objects, with the contract's merged in.
func (o *options) declaredAndGiven(t testing.TB, c *component.Contract) []client.Object {
	t.Helper()
	var objects []client.Object
	for _, object := range o.objects {
		objects = append(objects, object.DeepCopyObject().(client.Object))
	}
	for key, keys := range o.keysOf(c.Requires.Secrets) {
		secret := findOrAdd(&objects, key, &corev1.Secret{})
		secret.Data = orEmpty(secret.Data)
		for name, value := range secret.StringData {
			secret.Data[name] = []byte(value)
		}
		secret.StringData = nil
		refuseOthers(t, "Secret", key, secret.Data, keys)
		for _, name := range keys {
			if _, given := secret.Data[name]; !given {
				secret.Data[name] = []byte(defaultValue)
			}
		}
	}
	for key, keys := range o.keysOf(c.Requires.ConfigMaps) {
		configMap := findOrAdd(&objects, key, &corev1.ConfigMap{})
		configMap.Data = orEmpty(configMap.Data)
		refuseOthers(t, "ConfigMap", key, configMap.Data, keys)
		refuseOthers(t, "ConfigMap", key, configMap.BinaryData, keys)
		for _, name := range keys {
			if _, given := configMap.Data[name]; !given && configMap.BinaryData[name] == nil {
				configMap.Data[name] = defaultValue
			}
		}
	}
	return objects
}

// keysOf merges the entries that name one object.
func (o *options) keysOf(declared []component.Object) map[client.ObjectKey][]string {
	keys := map[client.ObjectKey][]string{}
	for _, entry := range declared {
		key := client.ObjectKey{Namespace: cmp.Or(entry.Namespace, o.namespace), Name: entry.Name}
		keys[key] = append(keys[key], entry.Keys...)
	}
	return keys
}

func findOrAdd[T client.Object](objects *[]client.Object, key client.ObjectKey, fresh T) T {
	for _, object := range *objects {
		if found, ok := object.(T); ok && client.ObjectKeyFromObject(object) == key {
			return found
		}
	}
	fresh.SetNamespace(key.Namespace)
	fresh.SetName(key.Name)
	*objects = append(*objects, fresh)
	return fresh
}

func orEmpty[V any](data map[string]V) map[string]V {
	if data == nil {
		return map[string]V{}
	}
	return data
}

func refuseOthers[V any](t testing.TB, kind string, key client.ObjectKey, data map[string]V, declared []string) {
	t.Helper()
	for name := range data {
		if !slices.Contains(declared, name) {
			t.Fatalf("outside the contract: %s %s is given the key %s, which the contract does not list", kind, key, name)
		}
	}
}
