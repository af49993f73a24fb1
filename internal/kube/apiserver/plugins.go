package apiserver

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/initializer"
	"k8s.io/client-go/informers"
	clientset "k8s.io/client-go/kubernetes"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/core/helper"
	schedulingv1 "k8s.io/kubernetes/pkg/apis/scheduling/v1"
	"k8s.io/kubernetes/plugin/pkg/admission/certificates/subjectrestriction"
	"k8s.io/kubernetes/plugin/pkg/admission/priority"
	"k8s.io/kubernetes/plugin/pkg/admission/runtimeclass"
	"k8s.io/kubernetes/plugin/pkg/admission/storage/persistentvolume/resize"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
)

// plugin is one of the admission plugins that every cluster runs by default.
type plugin struct {
	name     string
	register func(*admission.Plugins)
	// needsCluster reports whether the answer depends on an object that only the cluster has.
	// The plugin is then taken to accept.
	needsCluster func(runtime.Object) bool
	// fields are those that it may refuse. The first that its message names is blamed, else the last.
	fields []string
}

var pluginsByKind = map[string][]plugin{
	"Pod": {
		{priority.PluginName, priority.Register, namesOwnPriorityClass, []string{"spec.preemptionPolicy", "spec.priority"}},
		{runtimeclass.PluginName, runtimeclass.Register, namesRuntimeClass, []string{"spec.overhead"}},
	},
	"PersistentVolumeClaim": {
		{resize.PluginName, resize.Register, mayHaveStorageClass, []string{"spec.resources.requests.storage"}},
	},
	"CertificateSigningRequest": {
		{subjectrestriction.PluginName, subjectrestriction.Register, nil, []string{"spec.request"}},
	},
}

func namesOwnPriorityClass(object runtime.Object) bool {
	name := object.(*core.Pod).Spec.PriorityClassName
	return name != "" && !slices.Contains(schedulingv1.SystemPriorityClassNames(), name)
}

func namesRuntimeClass(object runtime.Object) bool {
	return object.(*core.Pod).Spec.RuntimeClassName != nil
}

// mayHaveStorageClass is false only for the class "": a claim that names none gets the cluster's default.
func mayHaveStorageClass(object runtime.Object) bool {
	claim := object.(*core.PersistentVolumeClaim)
	return !helper.PersistentVolumeClaimHasClass(claim) || helper.GetPersistentVolumeClaimClass(claim) != ""
}

// admissionChain runs the plugins of one kind against a cluster that was just installed.
type admissionChain struct {
	kind     *builtIn
	plugins  []plugin
	handlers []admission.Interface
}

func newAdmissionChain(kind *builtIn, plugins []plugin) (*admissionChain, error) {
	// The informers are never started, so they need no client and list only what is added here.
	cluster := informers.NewSharedInformerFactory(nil, 0)
	for _, class := range schedulingv1.SystemPriorityClasses() {
		if err := cluster.Scheduling().V1().PriorityClasses().Informer().GetStore().Add(class); err != nil {
			return nil, err
		}
	}
	chain := &admissionChain{kind: kind, plugins: plugins}
	for _, p := range plugins {
		registry := admission.NewPlugins()
		p.register(registry)
		handler, err := registry.InitPlugin(p.name, nil, newCluster{cluster})
		if err != nil {
			return nil, err
		}
		chain.handlers = append(chain.handlers, handler)
	}
	return chain, nil
}

// newCluster initializes plugins. Its client is never called.
type newCluster struct {
	informers informers.SharedInformerFactory
}

func (c newCluster) Initialize(handler admission.Interface) {
	if wants, ok := handler.(initializer.WantsExternalKubeInformerFactory); ok {
		wants.SetExternalKubeInformerFactory(c.informers)
	}
	if wants, ok := handler.(initializer.WantsExternalKubeClientSet); ok {
		wants.SetExternalKubeClientSet(clientset.New(nil))
	}
}

// mutate is the phase before the kind's own validation.
func (c *admissionChain) mutate(object, old runtime.Object) field.ErrorList {
	return c.run(object, old, func(handler admission.Interface, request admission.Attributes) error {
		if mutator, ok := handler.(admission.MutationInterface); ok {
			return mutator.Admit(context.Background(), request, nil)
		}
		return nil
	})
}

// validate is the phase after it.
func (c *admissionChain) validate(object, old runtime.Object) field.ErrorList {
	return c.run(object, old, func(handler admission.Interface, request admission.Attributes) error {
		if validator, ok := handler.(admission.ValidationInterface); ok {
			return validator.Validate(context.Background(), request, nil)
		}
		return nil
	})
}

func (c *admissionChain) run(object, old runtime.Object, phase func(admission.Interface, admission.Attributes) error) field.ErrorList {
	operation := admission.Create
	if old != nil {
		operation = admission.Update
	}
	resource := c.kind.kind.GroupVersion().WithResource(c.kind.plural)
	request := admission.NewAttributesRecord(object, old, c.kind.kind, "", "", resource, "", operation, nil, false, nil)
	for i, p := range c.plugins {
		if !c.handlers[i].Handles(operation) || p.needsCluster != nil && p.needsCluster(object) {
			continue
		}
		if err := phase(c.handlers[i], request); err != nil {
			return field.ErrorList{p.place(err)}
		}
	}
	return nil
}

// place turns a plugin's refusal, which is text, into an error of a field.
func (p plugin) place(err error) *field.Error {
	_, reason, found := strings.Cut(err.Error(), " is forbidden: ")
	if !found {
		reason = err.Error()
	}
	blamed := p.fields[len(p.fields)-1]
	for _, path := range p.fields {
		name := path[strings.LastIndex(path, ".")+1:]
		if strings.Contains(strings.ToLower(reason), strings.ToLower(name)) {
			blamed = path
			break
		}
	}
	return &field.Error{Type: field.ErrorTypeForbidden, Field: blamed, Detail: reason}
}

// gainsStorageClass warns of an update that the DefaultStorageClass plugin turns into a refusal.
func gainsStorageClass(object, old runtime.Object) []Problem {
	before, isUpdate := old.(*core.PersistentVolumeClaim)
	if !isUpdate || helper.PersistentVolumeClaimHasClass(before) {
		return nil
	}
	class := object.(*core.PersistentVolumeClaim).Spec.StorageClassName
	if class == nil {
		return nil
	}
	return []Problem{{
		Path: fieldpath.New("spec", "storageClassName"), Class: apply.ClusterDependent,
		Message: fmt.Sprintf("a claim that named no class was given the cluster's default, which cannot change; the update is rejected unless that was %q, or the cluster has none", *class),
	}}
}
