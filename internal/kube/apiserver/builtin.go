package apiserver

import (
	"reflect"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/endpoints/deprecation"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kubernetes/pkg/capabilities"
	smd "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/kube/kubeversion"
)

// builtIn is one version of one of Kubernetes' own kinds.
type builtIn struct {
	family   *family
	kind     schema.GroupVersionKind
	plural   string
	strategy apply.Strategy
	// since is the minor version that first served it.
	since    int
	endpoint func() (*apply.Endpoint, error)
}

var builtIns = sync.OnceValue(func() map[schema.GroupVersionKind]*builtIn {
	byKind := map[schema.GroupVersionKind]*builtIn{}
	for _, b := range builtInList() {
		byKind[b.kind] = b
	}
	return byKind
})

func (f *family) kind(apiVersion, kind, plural string, strategy apply.Strategy) *builtIn {
	b := &builtIn{family: f, kind: schema.FromAPIVersionAndKind(apiVersion, kind), plural: plural, strategy: strategy}
	if object, ok := b.empty().(introduced); ok {
		_, b.since = object.APILifecycleIntroduced()
	}
	b.endpoint = sync.OnceValues(b.newEndpoint)
	return b
}

func (b *builtIn) served() bool     { return b.since <= kubeversion.Use() }
func (b *builtIn) namespaced() bool { return b.strategy.NamespaceScoped() }

func (b *builtIn) empty() runtime.Object {
	object, err := b.family.scheme().New(b.kind)
	if err != nil {
		panic(err) // The tests build every kind of the list.
	}
	object.GetObjectKind().SetGroupVersionKind(b.kind)
	return object
}

func (b *builtIn) hub() schema.GroupVersion {
	return schema.GroupVersion{Group: b.kind.Group, Version: runtime.APIVersionInternal}
}

func (b *builtIn) newEndpoint() (*apply.Endpoint, error) {
	// Clusters are started with --allow-privileged, which is not the default of the library.
	capabilities.Initialize(capabilities.Capabilities{AllowPrivileged: true})

	var reset map[smd.APIVersion]smd.Filter
	if strategy, ok := b.strategy.(rest.ResetFieldsStrategy); ok {
		reset = smd.NewExcludeFilterSetMap(strategy.GetResetFields())
	}
	scheme := b.family.scheme()
	types := b.family.types(b.kind.GroupKind())
	manager, err := managedfields.NewDefaultFieldManager(types, runtime.UnsafeObjectConvertor(scheme), scheme, scheme, b.kind, b.hub(), "", reset)
	if err != nil {
		return nil, err
	}
	goType := reflect.TypeOf(b.empty())
	config := apply.Config{
		Kind: b.kind, Plural: b.plural, Types: types, Manager: manager, Strategy: b.strategy,
		Empty: b.empty, External: b.external, Read: b.read, Finish: settleTimes, Newer: newerField,
		Scalars: func(object apply.Object) ([]Problem, []Problem) { return checkScalars(goType, object) },
	}
	if deprecation.IsDeprecated(b.empty(), 1, kubeversion.Use()) {
		config.Warning = deprecation.WarningMessage(b.empty())
	}
	if plugins := pluginsByKind[b.kind.Kind]; plugins != nil {
		chain, err := newAdmissionChain(b, plugins)
		if err != nil {
			return nil, err
		}
		config.Begin = chain.mutate
		config.Validate = chain.validate
	}
	switch b.kind.Kind {
	case "PersistentVolumeClaim":
		config.Warn = gainsStorageClass
	case "Namespace":
		config.Begin = podSecurityLabels
	case "Service":
		services, err := newServices()
		if err != nil {
			return nil, err
		}
		config.Begin = services.begin
		config.Scalars = func(object apply.Object) ([]Problem, []Problem) {
			refusals, warnings := checkScalars(goType, object)
			return refusals, append(warnings, unusualNodePorts(object)...)
		}
	}
	return apply.NewEndpoint(config)
}

func (b *builtIn) external(stored runtime.Object) (apply.Object, error) {
	object, err := b.family.scheme().ConvertToVersion(stored, b.kind.GroupVersion())
	if err != nil {
		return nil, err
	}
	b.family.scheme().Default(object)
	body, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	return apply.Normalize(body), err
}

// read defaults a stored object once more, as decoding it from storage does, and ages it.
func (b *builtIn) read(stored runtime.Object) runtime.Object {
	scheme := b.family.scheme()
	if object, err := scheme.UnsafeConvertToVersion(stored, b.kind.GroupVersion()); err == nil {
		scheme.Default(object)
		if object, err = scheme.UnsafeConvertToVersion(object, b.hub()); err == nil {
			stored = object
		}
	}
	age(stored)
	return stored
}
