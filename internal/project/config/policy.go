package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Policy holds the platform's own rules.
type Policy struct {
	AllowedKinds        []string          `json:"allowedKinds" doc:"The only kinds that may be composed: Kind, Kind.group or *.group. The core group is called core."`
	ForbiddenKinds      []string          `json:"forbiddenKinds" doc:"Kinds that may not be composed, even if allowedKinds has them."`
	ForbidClusterScoped bool              `json:"forbidClusterScoped" doc:"Whether cluster-scoped objects are forbidden."`
	ForbidSecretValues  bool              `json:"forbidSecretValues" doc:"Whether composed Secrets are forbidden to contain values."`
	AllowedHosts        []string          `json:"allowedHosts" doc:"The hosts that routes may serve. A leading * stands for exactly one label."`
	ReservedLabels      map[string]string `json:"reservedLabels" doc:"Labels that the platform owns, each with the one value that a composed resource may have, or \"\" for none. A key may hold *."`
	ReservedAnnotations map[string]string `json:"reservedAnnotations" doc:"Like reservedLabels, for annotations."`
	MaxReplicas         *int64            `json:"maxReplicas" doc:"The most replicas that a workload or an autoscaler may ask for."`
	MaxStorage          string            `json:"maxStorage" doc:"The most storage that one PersistentVolumeClaim may request, such as 100Gi."`
	PodSecurity         string            `json:"podSecurity" enum:"privileged,baseline,restricted" doc:"The Pod Security level that pods must meet."`
	Admission           Admission         `json:"admission" doc:"The cluster's ValidatingAdmissionPolicies."`
}

// Admission names the cluster's admission policies, and says what they would see of it.
type Admission struct {
	Paths           []string          `json:"paths" doc:"Files and folders of policies, bindings, parameters and Namespaces, relative to this file."`
	NamespaceLabels map[string]string `json:"namespaceLabels" doc:"The labels to assume for a namespace that those files do not define."`
	ServiceAccount  string            `json:"serviceAccount" doc:"Crossplane's service account, as NAMESPACE/NAME. The default is crossplane-system/crossplane."`
}

var (
	kindPattern    = regexp.MustCompile(`^(\*|[A-Z][A-Za-z0-9]*)(\.[a-z0-9][-a-z0-9.]*)?$`)
	accountPattern = regexp.MustCompile(`^[-a-z0-9]+/[-a-z0-9.]+$`)
)

func (p Policy) validate() (fieldpath.Path, error) {
	for _, list := range []struct {
		key   string
		kinds []string
	}{{"allowedKinds", p.AllowedKinds}, {"forbiddenKinds", p.ForbiddenKinds}} {
		if i := slices.IndexFunc(list.kinds, func(kind string) bool { return !kindPattern.MatchString(kind) }); i >= 0 {
			return fieldpath.New(list.key).Index(i), fmt.Errorf("%q names no kind; write Deployment, Deployment.apps or *.apps", list.kinds[i])
		}
	}
	for i, host := range p.AllowedHosts {
		if len(validation.IsDNS1123Subdomain(strings.TrimPrefix(host, "*."))) > 0 {
			return fieldpath.New("allowedHosts").Index(i), fmt.Errorf("%q is not a lower-case host, such as shop.example.com or *.example.com", host)
		}
	}
	if p.MaxReplicas != nil && *p.MaxReplicas < 0 {
		return fieldpath.New("maxReplicas"), errors.New("it cannot be negative")
	}
	if size, err := resource.ParseQuantity(p.MaxStorage); p.MaxStorage != "" && (err != nil || size.Sign() < 0) {
		return fieldpath.New("maxStorage"), fmt.Errorf("%q is not a size, such as 100Gi", p.MaxStorage)
	}
	return nil, nil
}

func (a Admission) validate() (fieldpath.Path, error) {
	if a.ServiceAccount != "" && !accountPattern.MatchString(a.ServiceAccount) {
		return fieldpath.New("serviceAccount"), fmt.Errorf("%q is not NAMESPACE/NAME", a.ServiceAccount)
	}
	for _, key := range slices.Sorted(maps.Keys(a.NamespaceLabels)) {
		if faults := append(validation.IsQualifiedName(key), validation.IsValidLabelValue(a.NamespaceLabels[key])...); len(faults) > 0 {
			return fieldpath.New("namespaceLabels", key), errors.New(faults[0])
		}
	}
	return nil, nil
}
