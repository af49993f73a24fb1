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

// Contradictions holds a declaration against the real thing.
func Contradictions(declared contract.Kind, crd *extv1.CustomResourceDefinition) []Contradiction {
	var found []Contradiction
	if plural := crd.Spec.Names.Plural; plural != declared.Plural {
		found = append(found, Contradiction{"plural", fmt.Sprintf("the plural is %q, but the CRD's is %q", declared.Plural, plural)})
	}
	if scope := string(crd.Spec.Scope); scope != declared.Scope {
		found = append(found, Contradiction{"scope", fmt.Sprintf("the scope is %s, but the CRD's is %s", declared.Scope, scope)})
	}
	var served []string
	for _, version := range crd.Spec.Versions {
		if version.Served {
			served = append(served, version.Name)
		}
	}
	for _, version := range declared.ServedVersions {
		key := "servedVersions"
		if version == declared.Version {
			key = "version"
		}
		if !slices.Contains(served, version) {
			found = append(found, Contradiction{key, fmt.Sprintf("the CRD does not serve %s, only %s", version, strings.Join(served, ", "))})
		}
	}
	return found
}
