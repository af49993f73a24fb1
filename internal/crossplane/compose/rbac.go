package compose

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

// granted is what Crossplane's chart lets it compose, beside its own groups.
var granted = map[string][]string{
	"":                             {"ConfigMap", "Secret", "Service", "ServiceAccount"},
	"apps":                         {"Deployment"},
	"coordination.k8s.io":          {"Lease"},
	"apiextensions.k8s.io":         {"CustomResourceDefinition"},
	"admissionregistration.k8s.io": {"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"},
}

// Granted reports whether Crossplane may compose a kind with no grant of the operator's.
// Its RBAC manager grants providers' kinds, which are known here by their groups.
func Granted(kind schema.GroupKind) bool {
	return slices.Contains(granted[kind.Group], kind.Kind) ||
		strings.HasSuffix(kind.Group, ".crossplane.io") || strings.HasSuffix(kind.Group, ".upbound.io")
}

// Grant is a kind that Crossplane needs to be given.
type Grant struct {
	Group, Plural string
	// ReadOnly is set where the kind is only required, never composed.
	ReadOnly bool
	// Binds names the roles that a binding of this kind refers to.
	Binds []rbacv1.RoleRef
}

// ClusterRole returns the YAML of the role, aggregated to Crossplane's, that gives the grants.
func ClusterRole(xrdName string, grants []Grant) ([]byte, error) {
	byKind := map[string]rbacv1.PolicyRule{}
	for _, grant := range grants {
		verbs := []string{"get", "list", "watch", "create", "update", "patch", "delete"}
		switch {
		case grant.ReadOnly:
			verbs = verbs[:3]
		case grant.Group == rbacv1.GroupName && strings.HasSuffix(grant.Plural, "roles"):
			// Without these, Crossplane could hand out only the rights that it holds itself.
			verbs = append(verbs, "bind", "escalate")
		}
		if key := grant.Group + "/" + grant.Plural; len(verbs) > len(byKind[key].Verbs) {
			byKind[key] = rbacv1.PolicyRule{APIGroups: []string{grant.Group}, Resources: []string{grant.Plural}, Verbs: verbs}
		}
	}
	role := emptyRole(xrdName)
	for _, key := range slices.Sorted(maps.Keys(byKind)) {
		role.Rules = append(role.Rules, byKind[key])
	}
	for _, kind := range []string{"ClusterRole", "Role"} {
		plural := strings.ToLower(kind) + "s"
		names := boundRoles(grants, kind)
		if len(names) > 0 && !slices.Contains(byKind[rbacv1.GroupName+"/"+plural].Verbs, "bind") {
			role.Rules = append(role.Rules, rbacv1.PolicyRule{
				APIGroups: []string{rbacv1.GroupName}, Resources: []string{plural}, ResourceNames: names, Verbs: []string{"bind"},
			})
		}
	}
	return yaml.Marshal(role)
}

func emptyRole(name string) rbacv1.ClusterRole {
	return rbacv1.ClusterRole{
		TypeMeta: metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole"},
		ObjectMeta: metav1.ObjectMeta{
			Name:   "crossplane:compose:" + name,
			Labels: map[string]string{"rbac.crossplane.io/aggregate-to-crossplane": "true"},
		},
		Rules: []rbacv1.PolicyRule{},
	}
}

// MergeRoles returns one role with the rules of several from ClusterRole, or nil if they have none.
func MergeRoles(name string, roles [][]byte) ([]byte, error) {
	merged := emptyRole(name)
	for _, text := range roles {
		var role rbacv1.ClusterRole
		if err := yaml.Unmarshal(text, &role); err != nil {
			return nil, err
		}
		for _, rule := range role.Rules {
			if !slices.ContainsFunc(merged.Rules, func(known rbacv1.PolicyRule) bool { return reflect.DeepEqual(known, rule) }) {
				merged.Rules = append(merged.Rules, rule)
			}
		}
	}
	if len(merged.Rules) == 0 {
		return nil, nil
	}
	return yaml.Marshal(merged)
}

// boundRoles returns the names of the roles of one kind that bindings refer to. Kubernetes lets no one
// bind a role without either all of its rights or the verb bind on it.
func boundRoles(grants []Grant, kind string) []string {
	var names []string
	for _, grant := range grants {
		for _, ref := range grant.Binds {
			if ref.Kind == kind && ref.Name != "" {
				names = append(names, ref.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
