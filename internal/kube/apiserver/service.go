package apiserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/registry/generic/registry"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/storage/storagebackend/factory"
	"k8s.io/client-go/tools/cache"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/registry/core/service/ipallocator"
	"k8s.io/kubernetes/pkg/registry/core/service/portallocator"
	servicestorage "k8s.io/kubernetes/pkg/registry/core/service/storage"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
)

// services runs the part of a Service's defaulting and validation that Kubernetes keeps in its
// storage layer. The cluster is taken to be dual-stack, with every address and port free.
type services struct {
	mu    sync.Mutex
	store *registry.Store
	ports nodePorts
}

func newServices() (*services, error) {
	s := &services{}
	addresses := map[core.IPFamily]ipallocator.Interface{
		core.IPv4Protocol: addresses{next: net.ParseIP("10.96.0.100")},
		core.IPv6Protocol: addresses{next: net.ParseIP("fd00:10:96::100")},
	}
	options := generic.RESTOptions{StorageConfig: &storagebackend.ConfigForResource{}, Decorator: noStorage, ResourcePrefix: "services"}
	rest, _, _, err := servicestorage.NewREST(options, core.IPv4Protocol, addresses, &s.ports, nil, nil, nil)
	if err != nil {
		return nil, err
	}
	s.store = rest.Store
	return s, nil
}

func noStorage(*storagebackend.ConfigForResource, string, func(runtime.Object) (string, error), func() runtime.Object,
	func() runtime.Object, storage.AttrFunc, storage.IndexerFuncs, *cache.Indexers,
) (storage.Interface, factory.DestroyFunc, error) {
	return nil, func() {}, nil
}

func (s *services) begin(merged, old runtime.Object) field.ErrorList {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ports = nodePorts{taken: map[int]bool{}, wanted: portsOf(merged)}
	var err error
	if old == nil {
		_, err = s.store.BeginCreate(context.Background(), merged, &metav1.CreateOptions{})
	} else {
		s.ports.taken = portsOf(old)
		_, err = s.store.BeginUpdate(context.Background(), merged, old, &metav1.UpdateOptions{})
	}
	return fieldErrors(err)
}

func portsOf(object runtime.Object) map[int]bool {
	spec := object.(*core.Service).Spec
	ports := map[int]bool{int(spec.HealthCheckNodePort): true}
	for _, port := range spec.Ports {
		ports[int(port.NodePort)] = true
	}
	return ports
}

// unusualNodePorts warns, and does not refuse, because the range is a flag of the server.
func unusualNodePorts(service apply.Object) []Problem {
	var warnings []Problem
	fieldpath.Walk(service["spec"], func(at fieldpath.Path, value any) bool {
		port, ok := value.(int64)
		isNodePort := ok && len(at) > 0 && (at[len(at)-1].Key == "nodePort" || at[0].Key == "healthCheckNodePort")
		isUsual := port == 0 || port >= 30000 && port <= 32767
		if isNodePort && !isUsual {
			warnings = append(warnings, Problem{
				Path: fieldpath.New("spec").Join(at), Class: apply.ClusterDependent,
				Message: fmt.Sprintf("%d is outside 30000-32767, so only a cluster with another node port range accepts it", port),
			})
		}
		return true
	})
	return warnings
}

// fieldErrors recovers the errors that a StatusError has turned to text.
func fieldErrors(err error) field.ErrorList {
	if err == nil {
		return nil
	}
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsInvalid(err) {
		return field.ErrorList{field.Invalid(field.NewPath("spec"), nil, err.Error())}
	}
	var errs field.ErrorList
	for _, cause := range status.ErrStatus.Details.Causes {
		e := &field.Error{Type: field.ErrorType(cause.Type), Field: cause.Field}
		_, e.Detail, _ = strings.Cut(cause.Message, ": ")
		if decoder := json.NewDecoder(strings.NewReader(e.Detail)); decoder.Decode(&e.BadValue) == nil {
			e.Detail = strings.TrimPrefix(e.Detail[decoder.InputOffset():], ": ")
		}
		errs = append(errs, e)
	}
	return errs
}

// addresses grants whatever is asked for. The methods that it leaves out are not called.
type addresses struct {
	ipallocator.Interface
	next net.IP
}

func (addresses) Allocate(net.IP) error           { return nil }
func (a addresses) AllocateNext() (net.IP, error) { return a.next, nil }
func (addresses) Release(net.IP) error            { return nil }

// nodePorts knows the ports of one Service only.
type nodePorts struct {
	portallocator.Interface
	taken, wanted map[int]bool
}

func (p *nodePorts) Allocate(port int) error {
	if p.taken[port] {
		return portallocator.ErrAllocated
	}
	p.taken[port] = true
	return nil
}

func (p *nodePorts) AllocateNext() (int, error) {
	port := 31000
	for p.taken[port] || p.wanted[port] {
		port++
	}
	return port, p.Allocate(port)
}

func (p *nodePorts) Release(port int) error {
	delete(p.taken, port)
	return nil
}
