// Package live asks the kubeconfig's cluster what cannot be known offline. It only reads and
// sends dry runs, so it changes nothing there.
package live

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/kube/crds"
	"github.com/cuegate/cuegate/internal/kube/kubeversion"
)

const requestTimeout = 30 * time.Second

// Cluster is a connection that remembers its answers. It is safe for concurrent use.
type Cluster struct {
	// Namespace is that of the kubeconfig's context.
	Namespace string

	ctx       context.Context
	objects   dynamic.Interface
	discovery *discovery.DiscoveryClient
	groups    []metav1.APIGroup
	resources memo.Fallible[string, *metav1.APIResourceList]
	answers   memo.Fallible[[sha256.Size]byte, Answer]
}

// Connect reaches the current context of the kubeconfig that kubectl would use. Unlike kubectl
// it never falls back to localhost or to the cluster that it runs in.
func Connect(ctx context.Context) (*Cluster, error) {
	kubeversion.Use() // Silences client-go's logging.
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.MigrationRules = nil
	kubeconfig, err := rules.Load()
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	current := kubeconfig.Contexts[kubeconfig.CurrentContext]
	if current == nil {
		return nil, errors.New("asking a cluster needs a kubeconfig with a current context: set KUBECONFIG")
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*kubeconfig, kubeconfig.CurrentContext, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	config.Timeout = requestTimeout
	config.QPS = 50
	config.Burst = 100
	config.UserAgent, config.WarningHandlerWithContext = "cuegate", warningHandler{}

	c := &Cluster{ctx: ctx, Namespace: cmp.Or(current.Namespace, metav1.NamespaceDefault)}
	if c.objects, err = dynamic.NewForConfig(config); err != nil {
		return nil, fmt.Errorf("use context %q: %w", kubeconfig.CurrentContext, err)
	}
	if c.discovery, err = discovery.NewDiscoveryClientForConfig(config); err != nil {
		return nil, fmt.Errorf("use context %q: %w", kubeconfig.CurrentContext, err)
	}
	var groups metav1.APIGroupList
	if err := c.discovery.RESTClient().Get().AbsPath("/apis").Do(ctx).Into(&groups); err != nil {
		return nil, fmt.Errorf("reach the cluster of context %q: %w", kubeconfig.CurrentContext, err)
	}
	c.groups = append(groups.Groups, metav1.APIGroup{Versions: []metav1.GroupVersionForDiscovery{{GroupVersion: "v1", Version: "v1"}}})
	return c, nil
}

// Served looks a kind up in discovery, which needs no right to read CRDs.
func (c *Cluster) Served(kind schema.GroupKind) (crds.Served, error) {
	var served crds.Served
	for _, group := range c.groups {
		if group.Name != kind.Group {
			continue
		}
		for _, version := range group.Versions {
			list, err := c.resources.Get(version.GroupVersion, func() (*metav1.APIResourceList, error) {
				return c.discovery.ServerResourcesForGroupVersion(version.GroupVersion)
			})
			if err != nil {
				return crds.Served{}, fmt.Errorf("ask the cluster what %s holds: %w", version.GroupVersion, err)
			}
			for _, resource := range list.APIResources {
				if resource.Kind == kind.Kind && !strings.Contains(resource.Name, "/") {
					served = crds.Served{Versions: append(served.Versions, version.Version), Plural: resource.Name, Namespaced: resource.Namespaced}
				}
			}
		}
	}
	return served, nil
}

type warningsKey struct{}

// warningHandler hands each warning to the request that drew it.
type warningHandler struct{}

func (warningHandler) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	if warnings, ok := ctx.Value(warningsKey{}).(*[]string); ok {
		*warnings = append(*warnings, text)
	}
}
