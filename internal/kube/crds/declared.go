package crds

import (
	"fmt"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/contract"
)

// Contradiction is a key of a #Kinds entry that the kind's CRD disagrees with.
type Contradiction struct {
	Key, Message string
}

// Served is how a CRD, or a cluster, serves a kind. Versions is empty if it does not.
type Served struct {
	Versions   []string
	Plural     string
	Namespaced bool
}

// ServedBy returns how a cluster with the CRD serves its kind.
func ServedBy(crd *extv1.CustomResourceDefinition) Served {
	served := Served{Plural: crd.Spec.Names.Plural, Namespaced: crd.Spec.Scope != extv1.ClusterScoped}
	for _, version := range crd.Spec.Versions {
		if version.Served {
			served.Versions = append(served.Versions, version.Name)
		}
	}
	return served
}

// Contradictions holds a declaration against the real thing.
func Contradictions(declared contract.Kind, served Served) []Contradiction {
	var found []Contradiction
	if served.Plural != declared.Plural {
		found = append(found, Contradiction{"plural", fmt.Sprintf("the CRD's plural is %q, not %q", served.Plural, declared.Plural)})
	}
	scope := contract.ScopeCluster
	if served.Namespaced {
		scope = contract.ScopeNamespaced
	}
	if scope != declared.Scope {
		found = append(found, Contradiction{"scope", fmt.Sprintf("the CRD's scope is %s, not %s", scope, declared.Scope)})
	}
	for _, version := range declared.ServedVersions {
		key := "servedVersions"
		if version == declared.Version {
			key = "version"
		}
		if !slices.Contains(served.Versions, version) {
			found = append(found, Contradiction{key, fmt.Sprintf("the CRD does not serve %s, only %s", version, strings.Join(served.Versions, ", "))})
		}
	}
	return found
}
