// Package crds finds the definition of a custom kind in files and in Crossplane packages,
// and parses no more than it must.
package crds

import (
	"bytes"
	"slices"
	"sync"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/registry/oci"
)

// Definition is a CRD, and where it was found.
type Definition struct {
	CRD   *extv1.CustomResourceDefinition
	Place source.Place
	// Granted is set for a composite or a managed resource, which Crossplane's RBAC manager grants it.
	Granted bool

	// document is the text that starts at Place, where that is a file of CRDs.
	document []byte
	// written is the CRD as JSON, with the keys that decoding drops. It is nil for an XRD.
	written []byte
}

// Library reads each folder, package and definition once. It is safe for concurrent use.
type Library struct {
	client   *oci.Client
	indexes  memo.Fallible[string, []entry]
	found    memo.Fallible[query, *Definition]
	packages memo.Fallible[string, *unpacked]
	// installed holds the packages that each folder names.
	installed memo.Map[string, []PackageRef]
	// downHosts holds the registries that were out of reach.
	downHosts sync.Map
}

type query struct {
	root string
	kind schema.GroupKind
}

// NewLibrary returns a library that fetches and caches through the client.
func NewLibrary(client *oci.Client) *Library { return &Library{client: client} }

// Find returns the first definition of a kind in the file or folder at root, or nil.
func (l *Library) Find(root string, kind schema.GroupKind) (*Definition, error) {
	return l.found.Get(query{root, kind}, func() (*Definition, error) {
		found, err := l.find(root, kind)
		if found == nil {
			return nil, err
		}
		if err := found.checkKeywords(); err != nil {
			return nil, err
		}
		return found, nil
	})
}

// Kinds returns the words that may be kinds of a group at root, for "did you mean".
func (l *Library) Kinds(root, group string) []string {
	var kinds []string
	entries, _ := l.entries(root) // Find reports the error
	for _, e := range entries {
		if slices.Contains(e.Groups, group) {
			kinds = append(kinds, e.Kinds...)
		}
	}
	return kinds
}

func (l *Library) entries(root string) ([]entry, error) {
	return l.indexes.Get(root, func() ([]entry, error) { return l.index(root) })
}

func (l *Library) find(root string, kind schema.GroupKind) (*Definition, error) {
	entries, err := l.entries(root)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if !mayHold(e.Groups, kind.Group) || !mayHold(e.Kinds, kind.Kind) {
			continue
		}
		data, err := source.ReadText(e.Path)
		if err != nil {
			return nil, err
		}
		for line, document := range documents(data) {
			if !bytes.Contains(document, []byte(kind.Group)) || !bytes.Contains(document, []byte(kind.Kind)) || !mayHold(yamlfile.WordsAfter(document, "kind"), kind.Kind) {
				continue
			}
			definitions, err := parse(document, source.Line(e.Path, line))
			if err != nil {
				return nil, err
			}
			for _, d := range definitions {
				if d.CRD.Spec.Group == kind.Group && d.CRD.Spec.Names.Kind == kind.Kind {
					return d, nil
				}
			}
		}
	}
	return nil, nil
}
