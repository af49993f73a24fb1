// Package customresource judges objects against their CustomResourceDefinition, with the code
// that the API server runs for them.
package customresource

import (
	"fmt"
	"maps"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/kube/kubeversion"
)

// Problem is one thing that the server says about an object. Its classes are in package admission.
type Problem = apply.Problem

// Kind is a CRD, ready to judge objects. It is safe for concurrent use, and changes no argument.
type Kind struct {
	crd      *extv1.CustomResourceDefinition
	versions map[string]*version
	served   []string
}

// New fails if the schema of a served version is not one that the server could serve.
func New(crd *extv1.CustomResourceDefinition) (*Kind, error) {
	kubeversion.Use()
	k := &Kind{crd: crd.DeepCopy(), versions: map[string]*version{}}
	extv1.SetObjectDefaults_CustomResourceDefinition(k.crd)
	for _, v := range k.crd.Spec.Versions {
		if !v.Served {
			continue
		}
		served, err := newVersion(k.crd, v)
		if err != nil {
			return nil, fmt.Errorf("CRD %s, version %s: %w", crd.Name, v.Name, err)
		}
		apiVersion := served.kind.GroupVersion().String()
		k.versions[apiVersion] = served
		k.served = append(k.served, apiVersion)
	}
	return k, nil
}

// Apply judges a forced server-side apply: a create if over is nil. The stored object may come
// from another version or an earlier form of the CRD.
func (k *Kind) Apply(object apply.Object, over *apply.Stored) apply.Verdict {
	v, problems := k.version(object)
	if v == nil {
		return apply.Verdict{Refusals: problems}
	}
	server, err := v.server()
	if err != nil {
		return apply.NotChecked(err.Error())
	}
	return server.Apply(object, over)
}

// Store returns what Apply would store, or nil. It is cheaper where an update is refused.
func (k *Kind) Store(object apply.Object, over *apply.Stored) *apply.Stored {
	v, _ := k.version(object)
	if v == nil {
		return nil
	}
	server, err := v.server()
	if err != nil {
		return nil
	}
	return server.Store(object, over)
}

// Admit judges an object that a user creates by applying it, and returns a copy with the
// schema's defaults filled in and nothing removed, whether or not there are problems. The
// metadata that only a server writes is let through, so that a saved object can be read back.
// A problem of class Unchecked is no refusal.
func (k *Kind) Admit(object apply.Object) (defaulted apply.Object, problems []Problem) {
	defaulted = apply.Normalize(object)
	v, problems := k.version(object)
	if v == nil {
		return defaulted, problems
	}
	verdict := k.Apply(withoutServerMetadata(defaulted), nil)
	defaulting.Default(defaulted, v.structural)
	if verdict.Stored == nil && len(verdict.Refusals) == 0 {
		return defaulted, verdict.Warnings
	}
	return defaulted, verdict.Refusals
}

// ValidateStatus judges a write of status to an object, of which only apiVersion and kind are
// needed; rules that read the spec see it if it is there. Paths start with "status".
func (k *Kind) ValidateStatus(object apply.Object, status any) []Problem {
	v, problems := k.version(object)
	if v == nil {
		return problems
	}
	server, err := v.server()
	if err != nil {
		return apply.NotChecked(err.Error()).Warnings
	}
	return server.validateStatus(object, status)
}

func (k *Kind) version(object apply.Object) (*version, []Problem) {
	if want := k.crd.Spec.Names.Kind; fieldpath.Text(object, "kind") != want {
		return nil, []Problem{{Path: fieldpath.New("kind"), Class: apply.NotServed, Message: "must be " + want}}
	}
	if v := k.versions[fieldpath.Text(object, "apiVersion")]; v != nil {
		return v, nil
	}
	message := "must be " + strings.Join(k.served, " or ")
	if len(k.served) == 0 {
		message = "the CRD serves no version"
	}
	return nil, []Problem{{Path: fieldpath.New("apiVersion"), Class: apply.NotServed, Message: message}}
}

func withoutServerMetadata(object apply.Object) apply.Object {
	metadata, ok := object["metadata"].(map[string]any)
	if !ok {
		return object
	}
	object, metadata = maps.Clone(object), maps.Clone(metadata)
	delete(metadata, "uid")
	delete(metadata, "managedFields")
	object["metadata"] = metadata
	return object
}
