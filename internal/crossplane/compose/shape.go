// Package compose is what Crossplane does to a rendered object before the API server sees it.
package compose

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Composite identifies the owner of the objects. Namespace is "" for a cluster-scoped one.
type Composite struct {
	APIVersion, Kind, Name, Namespace string
	// Root names the outermost XR, if that is another. Claim and ClaimNamespace name its claim, if it has one.
	Root, Claim, ClaimNamespace string
}

// WithLabels returns the composite with what an XR's labels say of its root and its claim.
func (c Composite) WithLabels(labels any) Composite {
	c.Root = fieldpath.Text(labels, compositeLabel)
	c.Claim = fieldpath.Text(labels, claimLabel)
	c.ClaimNamespace = fieldpath.Text(labels, claimNamespaceLabel)
	return c
}

// uid stands in for the composite's.
const uid = "00000000-0000-4000-8000-000000000000"

const (
	compositeLabel      = "crossplane.io/composite"
	claimLabel          = "crossplane.io/claim-name"
	claimNamespaceLabel = "crossplane.io/claim-namespace"
	keyAnnotation       = "crossplane.io/composition-resource-name"
)

// OwnEntries are the label and the annotation that Crossplane sets, whatever was written.
var OwnEntries = []fieldpath.Path{fieldpath.New("metadata", "labels", compositeLabel), fieldpath.New("metadata", "annotations", keyAnnotation)}

// GroupKind returns an object's API group and kind.
func GroupKind(object renderer.Object) schema.GroupKind {
	return schema.FromAPIVersionAndKind(fieldpath.Text(object, "apiVersion"), fieldpath.Text(object, "kind")).GroupKind()
}

// Shape returns the object as Crossplane sends it. It shares all but metadata with object.
func Shape(object renderer.Object, key string, owner Composite) renderer.Object {
	root := cmp.Or(owner.Root, owner.Name)
	metadata := map[string]any{}
	if written, ok := object["metadata"].(map[string]any); ok {
		metadata = maps.Clone(written)
	}
	if fieldpath.Text(metadata, "name") == "" {
		prefix := fieldpath.Text(metadata, "generateName")
		if prefix == "" {
			prefix = root + "-"
		}
		metadata["generateName"], metadata["name"] = prefix, generatedName(prefix, key)
	}
	if owner.Namespace != "" {
		metadata["namespace"] = owner.Namespace
	}
	labels := withEntry(metadata["labels"], compositeLabel, root)
	if owner.Claim != "" && owner.ClaimNamespace != "" {
		labels[claimLabel] = owner.Claim
		labels[claimNamespaceLabel] = owner.ClaimNamespace
	}
	metadata["labels"] = labels
	metadata["annotations"] = withEntry(metadata["annotations"], keyAnnotation, key)
	owners, _ := metadata["ownerReferences"].([]any)
	if OtherController(object) == nil {
		metadata["ownerReferences"] = append(slices.Clone(owners), map[string]any{
			"apiVersion": owner.APIVersion, "kind": owner.Kind, "name": owner.Name, "uid": uid,
			"controller": true, "blockOwnerDeletion": true,
		})
	}
	sent := maps.Clone(object)
	sent["metadata"] = metadata
	return sent
}

func generatedName(prefix, key string) string {
	sum := sha256.Sum256([]byte(uid + key))
	suffix := "-" + hex.EncodeToString(sum[:])[:12]
	prefix = strings.TrimSuffix(prefix, "-")
	return strings.TrimSuffix(prefix[:min(len(prefix), validation.DNS1123LabelMaxLength-len(suffix))], "-") + suffix
}

// withEntry adds to labels or annotations. If Crossplane cannot read them, it starts afresh.
func withEntry(written any, key, value string) map[string]any {
	entries := map[string]any{}
	if fields, ok := written.(map[string]any); ok && len(NonStrings(fields)) == 0 {
		for name, item := range fields {
			entries[name], _ = item.(string)
		}
	}
	entries[key] = value
	return entries
}

// NonStrings returns the keys whose values make Crossplane drop all labels or annotations.
// Null is not among them: it is read as the empty string.
func NonStrings(entries map[string]any) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(entries)), func(key string) bool {
		_, isString := entries[key].(string)
		return isString || entries[key] == nil
	})
}

// OtherController returns the path of an owner reference that claims control, or nil.
func OtherController(object renderer.Object) fieldpath.Path {
	at := fieldpath.New("metadata", "ownerReferences")
	value, _ := at.Get(object)
	owners, _ := value.([]any)
	for i := range owners {
		if controls, _ := at.Index(i).Key("controller").Get(object); controls == true {
			return at.Index(i).Key("controller")
		}
	}
	return nil
}

// ValidName reports whether Crossplane accepts the name: a DNS subdomain, whatever the kind,
// but for colons in RBAC.
func ValidName(kind schema.GroupKind, name string) bool {
	if kind.Group == rbacv1.GroupName {
		name = strings.ReplaceAll(name, ":", "")
	}
	return len(validation.IsDNS1123Subdomain(name)) == 0
}

// NamePath leads to an object's name.
var NamePath = fieldpath.New("metadata", "name")
