package apiserver

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/kube/kubeversion"
)

// Status says what the server knows of an apiVersion and kind.
type Status int

const (
	// Unknown is a third party's kind for which there is no CRD.
	Unknown Status = iota
	// BuiltIn is a kind that the target version serves by default.
	BuiltIn
	// Custom is a served version of a known CRD.
	Custom
	// NotServed is a kind that the cluster would refuse whatever the object holds.
	NotServed
)

// Kind is the answer to a lookup.
type Kind struct {
	Status Status
	// Namespaced and Plural are set for a BuiltIn or Custom kind.
	Namespaced bool
	Plural     string

	// Reason is set for a kind that is NotServed or Unknown, Remedy for one that is NotServed.
	Reason, Remedy string
	// Path is apiVersion or kind, whichever is to change. Also holds the other if either would do.
	Path fieldpath.Path
	Also []fieldpath.Path
	// Optional marks a NotServed alpha or beta API that a cluster's administrator can switch on.
	Optional bool
	// Err is the source's failure, if that is why the kind is Unknown.
	Err error

	builtIn *builtIn
	custom  *customKind
}

var (
	apiVersionPath = fieldpath.New("apiVersion")
	kindPath       = fieldpath.New("kind")
	stableVersion  = regexp.MustCompile(`^v\d+$`)
)

func notServed(at fieldpath.Path, reason, remedy string) Kind {
	return Kind{Status: NotServed, Path: at, Reason: reason, Remedy: remedy}
}

// Lookup tells whether objects of a kind can be applied, and why not.
func (s *Server) Lookup(apiVersion, kind string) Kind {
	version, err := schema.ParseGroupVersion(apiVersion)
	switch {
	case kind == "":
		return notServed(kindPath, "the object has no kind", "set kind to a string such as Deployment")
	case err != nil || version.Version == "":
		return notServed(apiVersionPath, fmt.Sprintf("apiVersion %q is not a group and a version", apiVersion), useVersion(kind, "write it as group/version"))
	}
	gvk := version.WithKind(kind)
	if b := builtIns()[gvk]; b != nil && b.served() {
		return Kind{Status: BuiltIn, Namespaced: b.namespaced(), Plural: b.plural, builtIn: b}
	}
	// The group of a CRD must have a dot.
	if strings.Contains(gvk.Group, ".") && !kubernetes.scheme().Recognizes(gvk) {
		custom, err := s.customKind(gvk.GroupKind())
		if absent, ok := errors.AsType[*NoSuchKindError](err); ok {
			return absent.explain(gvk)
		}
		if err != nil {
			return Kind{Reason: err.Error(), Err: err}
		}
		if custom != nil {
			return custom.lookup(gvk)
		}
		if !isBuiltInGroup(gvk.Group) && !misspellsGroup(gvk) {
			return Kind{Reason: "no CRD is known for " + gvk.GroupKind().String()}
		}
	}
	return whyNotServed(gvk)
}

func (e *NoSuchKindError) explain(gvk schema.GroupVersionKind) Kind {
	reason := fmt.Sprintf("%s has no kind %s in %s", e.Owner, gvk.Kind, gvk.Group)
	if e.Meant == "" {
		return notServed(kindPath, reason, "write one of the group's kinds, or use a release of the provider that has this one")
	}
	return notServed(kindPath, fmt.Sprintf("%s; did you mean %q?", reason, e.Meant), fmt.Sprintf("write kind: %q", e.Meant))
}

func (c *customKind) lookup(gvk schema.GroupVersionKind) Kind {
	var served []string
	for _, v := range c.crd.Spec.Versions {
		if !v.Served {
			continue
		}
		if v.Name == gvk.Version {
			return Kind{Status: Custom, Namespaced: c.crd.Spec.Scope != extv1.ClusterScoped, Plural: c.crd.Spec.Names.Plural, custom: c}
		}
		served = append(served, fmt.Sprintf("%q", gvk.Group+"/"+v.Name))
	}
	remedy := "write apiVersion: " + strings.Join(served, " or ")
	if len(served) == 0 {
		remedy = "mark a version of the CRD as served"
	}
	return notServed(apiVersionPath, fmt.Sprintf("the CRD of %s does not serve version %s", gvk.GroupKind(), gvk.Version), remedy)
}

// whyNotServed explains a kind that can only be meant as a built-in one.
func whyNotServed(gvk schema.GroupVersionKind) Kind {
	if object, err := kubernetes.scheme().New(gvk); err == nil {
		return whyKnownTypeIsNotServed(gvk, object)
	}
	name := gvk.GroupVersion().String()
	if gvk.Kind == "PodSecurityPolicy" {
		return notServed(kindPath, "PodSecurityPolicy was removed in Kubernetes 1.25", "label the namespace for Pod Security admission instead")
	}
	if home := homeOf(gvk.Kind, gvk.Group); home != nil {
		kind := notServed(apiVersionPath, fmt.Sprintf("Kubernetes %s has no %s in %s", kubeversion.String(), gvk.Kind, name), home.advice())
		kind.Also = []fieldpath.Path{kindPath}
		return kind
	}
	if !isBuiltInGroup(gvk.Group) {
		return notServed(apiVersionPath, fmt.Sprintf("%s is not a built-in API, and the group of a custom kind must have a dot", name), "write the whole group, as in example.org/v1")
	}
	var inGroup, all []string
	for known, b := range builtIns() {
		all = append(all, known.Kind)
		if known.Group == gvk.Group && b.served() {
			inGroup = append(inGroup, known.Kind)
		}
	}
	reason := fmt.Sprintf("%s has no kind %s", name, gvk.Kind)
	remedy := "write the apiVersion of the kind's own API"
	if meant := suggest.Closest(gvk.Kind, inGroup); meant != "" {
		return notServed(kindPath, reason, fmt.Sprintf("write kind: %q", meant))
	}
	if home := homeOf(suggest.Closest(gvk.Kind, all), gvk.Group); home != nil {
		remedy = fmt.Sprintf("%s and kind: %q", home.advice(), home.kind.Kind)
	}
	kind := notServed(kindPath, reason, remedy)
	kind.Also = []fieldpath.Path{apiVersionPath}
	return kind
}

type (
	introduced interface{ APILifecycleIntroduced() (major, minor int) }
	removed    interface{ APILifecycleRemoved() (major, minor int) }
)

func whyKnownTypeIsNotServed(gvk schema.GroupVersionKind, object any) Kind {
	name := gvk.GroupVersion().String() + " " + gvk.Kind
	if object, ok := object.(introduced); ok {
		if _, minor := object.APILifecycleIntroduced(); minor > kubeversion.Use() {
			return notServed(apiVersionPath, fmt.Sprintf("%s came in Kubernetes 1.%d, and the target is %s", name, minor, kubeversion.String()),
				useVersion(gvk.Kind, "raise the target version if your clusters are that new"))
		}
	}
	if object, ok := object.(removed); ok {
		if _, minor := object.APILifecycleRemoved(); minor <= kubeversion.Use() {
			return notServed(apiVersionPath, fmt.Sprintf("%s was removed in Kubernetes 1.%d", name, minor), useVersion(gvk.Kind, "remove the object"))
		}
	}
	if strings.HasSuffix(gvk.Kind, "List") {
		return notServed(kindPath, name+" is a list, which cannot be applied", "return each item as a resource of its own")
	}
	if stableVersion.MatchString(gvk.Version) {
		return notServed(kindPath, name+" is not an object that the server stores, so it cannot be applied", "remove the object")
	}
	kind := notServed(apiVersionPath, name+" is an alpha or beta API, which a cluster does not serve by default",
		useVersion(gvk.Kind, "if your clusters switch it on, ignore this finding"))
	kind.Optional = true
	return kind
}

func useVersion(kind, otherwise string) string {
	if home := homeOf(kind, ""); home != nil {
		return home.advice()
	}
	return otherwise
}

func (b *builtIn) advice() string { return fmt.Sprintf("write apiVersion: %q", b.kind.GroupVersion()) }

// homeOf returns where a kind is served, in the given group if there is a choice.
func homeOf(kind, group string) *builtIn {
	var home *builtIn
	for _, b := range builtInList() {
		if b.kind.Kind != kind || !b.served() {
			continue
		}
		if home == nil || b.kind.Group == group && home.kind.Group != group {
			home = b
		}
	}
	return home
}

func isBuiltInGroup(group string) bool {
	return kubernetes.scheme().IsGroupRegistered(group) ||
		slices.ContainsFunc(builtInList(), func(b *builtIn) bool { return b.kind.Group == group })
}

// misspellsGroup reports a built-in kind under a group that is nearly its own. Third parties do
// reuse such names as Service and Ingress, so only a slip or a guess at a k8s.io name counts.
func misspellsGroup(gvk schema.GroupVersionKind) bool {
	home := homeOf(gvk.Kind, gvk.Group)
	if home == nil || strings.HasSuffix(gvk.Group, ".x-k8s.io") {
		return false
	}
	written, _, _ := strings.Cut(gvk.Group, ".")
	meant, _, _ := strings.Cut(home.kind.Group, ".")
	kubernetesDomain := strings.HasSuffix(gvk.Group, ".k8s.io") || strings.HasSuffix(gvk.Group, ".kubernetes.io")
	return kubernetesDomain && (written == meant || written == "core" && meant == "") ||
		levenshtein.ComputeDistance(strings.ToLower(gvk.Group), home.kind.Group) <= 2
}
