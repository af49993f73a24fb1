package apiserver

import (
	"sync"
	_ "time/tzdata" // A CronJob's timeZone must not depend on the zone files of this machine.

	extinstall "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/install"
	extconfigurations "k8s.io/apiextensions-apiserver/pkg/client/applyconfiguration"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	aggregatorinstall "k8s.io/kube-aggregator/pkg/apis/apiregistration/install"
	aggregatorconfigurations "k8s.io/kube-aggregator/pkg/client/applyconfiguration"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	// The strategies use legacyscheme, which these imports fill.
	_ "k8s.io/kubernetes/pkg/apis/admissionregistration/install"
	_ "k8s.io/kubernetes/pkg/apis/apiserverinternal/install"
	_ "k8s.io/kubernetes/pkg/apis/apps/install"
	_ "k8s.io/kubernetes/pkg/apis/authentication/install"
	_ "k8s.io/kubernetes/pkg/apis/authorization/install"
	_ "k8s.io/kubernetes/pkg/apis/autoscaling/install"
	_ "k8s.io/kubernetes/pkg/apis/batch/install"
	_ "k8s.io/kubernetes/pkg/apis/certificates/install"
	_ "k8s.io/kubernetes/pkg/apis/coordination/install"
	_ "k8s.io/kubernetes/pkg/apis/core/install"
	_ "k8s.io/kubernetes/pkg/apis/discovery/install"
	_ "k8s.io/kubernetes/pkg/apis/events/install"
	_ "k8s.io/kubernetes/pkg/apis/extensions/install"
	_ "k8s.io/kubernetes/pkg/apis/flowcontrol/install"
	_ "k8s.io/kubernetes/pkg/apis/lifecycle/install"
	_ "k8s.io/kubernetes/pkg/apis/networking/install"
	_ "k8s.io/kubernetes/pkg/apis/node/install"
	_ "k8s.io/kubernetes/pkg/apis/policy/install"
	_ "k8s.io/kubernetes/pkg/apis/rbac/install"
	_ "k8s.io/kubernetes/pkg/apis/resource/install"
	_ "k8s.io/kubernetes/pkg/apis/scheduling/install"
	_ "k8s.io/kubernetes/pkg/apis/storage/install"
	_ "k8s.io/kubernetes/pkg/apis/storagemigration/install"
)

// family is one of the three servers that kube-apiserver chains, each with types of its own.
type family struct {
	scheme func() *runtime.Scheme
	types  func(schema.GroupKind) managedfields.TypeConverter
}

var (
	kubernetes = &family{
		scheme: func() *runtime.Scheme { return legacyscheme.Scheme },
		types:  func(kind schema.GroupKind) managedfields.TypeConverter { return typesOf(legacyscheme.Scheme, kind) },
	}
	extensions = newFamily(installed(extinstall.Install), extconfigurations.NewTypeConverter)
	aggregator = newFamily(installed(aggregatorinstall.Install), aggregatorconfigurations.NewTypeConverter)
)

func newFamily(scheme func() *runtime.Scheme, types func(*runtime.Scheme) managedfields.TypeConverter) *family {
	all := sync.OnceValue(func() managedfields.TypeConverter { return types(scheme()) })
	return &family{scheme: scheme, types: func(schema.GroupKind) managedfields.TypeConverter { return all() }}
}

func installed(install func(*runtime.Scheme)) func() *runtime.Scheme {
	return sync.OnceValue(func() *runtime.Scheme {
		scheme := runtime.NewScheme()
		install(scheme)
		return scheme
	})
}
