// Package apiserver is an offline Kubernetes API server, made of Kubernetes' own field manager,
// defaults and registry strategies. It keeps no state: an update is given the object to update.
package apiserver

import (
	"fmt"
	"sync"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/kube/customresource"
)

// The outcome of an apply. The classes of a Problem are in package apply.
type (
	Problem = apply.Problem
	Verdict = apply.Verdict
	Stored  = apply.Stored
)

// CRDSource finds the definition of a custom kind. It returns nil and no error if it has none.
type CRDSource interface {
	CRD(group, kind string) (*extv1.CustomResourceDefinition, error)
}

// NoSuchKindError is a CRDSource's answer where it knows all the kinds of the group.
type NoSuchKindError struct {
	// Owner names what defines the group. Meant is the kind that was most likely meant, or "".
	Owner, Meant string
}

func (e *NoSuchKindError) Error() string { return e.Owner + " has no such kind" }

// Server serves the built-in kinds of the target version, and the custom kinds of its source.
// It is safe for concurrent use, and asks the source once for each kind.
type Server struct {
	crds   CRDSource
	custom memo.Fallible[schema.GroupKind, *customKind]
}

type customKind struct {
	crd *extv1.CustomResourceDefinition
	// compiled is put off because a lookup does not need it.
	compiled func() (*customresource.Kind, error)
}

// New returns a server. With a nil source it knows the built-in kinds only.
func New(crds CRDSource) *Server {
	return &Server{crds: crds}
}

// Apply judges a forced server-side apply of the object by the manager that applied over; it is
// a create if over is nil. For an unknown kind the verdict is one warning of class Unchecked.
func (s *Server) Apply(object apply.Object, over *Stored) Verdict {
	kind := s.Lookup(fieldpath.Text(object, "apiVersion"), fieldpath.Text(object, "kind"))
	switch kind.Status {
	case NotServed:
		return Verdict{Refusals: []Problem{{Path: kind.Path, Also: kind.Also, Class: apply.NotServed, Message: kind.Reason}}}
	case BuiltIn:
		endpoint, err := kind.builtIn.endpoint()
		if err != nil {
			return apply.NotChecked(err.Error())
		}
		return endpoint.Apply(object, over)
	case Custom:
		compiled, err := kind.custom.compiled()
		if err != nil {
			return customresource.Unusable(err)
		}
		return compiled.Blame(object, compiled.Apply(object, over))
	}
	return apply.NotChecked(kind.Reason)
}

// customKind returns nil if the source has no such CRD.
func (s *Server) customKind(kind schema.GroupKind) (*customKind, error) {
	if s.crds == nil {
		return nil, nil
	}
	return s.custom.Get(kind, func() (*customKind, error) {
		crd, err := s.crds.CRD(kind.Group, kind.Kind)
		if err != nil {
			return nil, fmt.Errorf("read the CRD of %s: %w", kind, err)
		}
		if crd == nil {
			return nil, nil
		}
		compile := func() (*customresource.Kind, error) { return customresource.New(crd) }
		return &customKind{crd: crd, compiled: sync.OnceValues(compile)}, nil
	})
}
