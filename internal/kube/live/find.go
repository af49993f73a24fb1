package live

import (
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Presence is whether an object exists.
type Presence int

const (
	// Present means that the object exists.
	Present Presence = iota
	// Absent means that its namespace exists, and it does not.
	Absent
	// NoNamespace means that its namespace does not exist.
	NoNamespace
	// Hidden means that the kubeconfig's user may not read it.
	Hidden
)

// Find looks for an object of the core group, and returns those of the keys that its data lacks.
func (c *Cluster) Find(plural, namespace, name string, keys []string) (Presence, []string, error) {
	core := schema.GroupVersion{Version: "v1"}
	object, err := c.objects.Resource(core.WithResource(plural)).Namespace(namespace).Get(c.ctx, name, metav1.GetOptions{})
	switch {
	case apierrors.IsForbidden(err):
		return Hidden, nil, nil
	case apierrors.IsNotFound(err):
		if _, err := c.objects.Resource(core.WithResource("namespaces")).Get(c.ctx, namespace, metav1.GetOptions{}); apierrors.IsNotFound(err) {
			return NoNamespace, nil, nil
		}
		return Absent, nil, nil
	case err != nil:
		return Absent, nil, fmt.Errorf("look for %s %s/%s: %w", plural, namespace, name, err)
	}
	var lacking []string
	for _, key := range keys {
		_, inData := fieldpath.New("data", key).Get(object.Object)
		if _, inBinary := fieldpath.New("binaryData", key).Get(object.Object); !inData && !inBinary {
			lacking = append(lacking, key)
		}
	}
	return Present, lacking, nil
}
