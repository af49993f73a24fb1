package stage

import (
	"fmt"
	"path/filepath"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/crds"
	"github.com/cuegate/cuegate/internal/fieldpath"
	"github.com/cuegate/cuegate/internal/source"
)

// CRDFolder is where a module keeps the CRDs of what it composes.
const CRDFolder = "crds"

// CRDPaths returns the files and folders that the module's CRDs are looked for in.
func (m *Module) CRDPaths() []string {
	var paths []string
	if own := filepath.Join(m.Dir, CRDFolder); source.Exists(own) {
		paths = append(paths, own)
	}
	for _, path := range m.Config.CRDs.Paths {
		if path = m.Config.Resolve(path); source.Exists(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// UnreachableError is a package of CRDs that could not be had.
type UnreachableError struct{ error }

// Definition returns the CRD of a kind, or nil. It looks in the module's folder, the
// configured paths, the tree's other modules and the configured packages, in that order.
func (m *Module) Definition(kind schema.GroupKind) (*crds.Definition, error) {
	for _, path := range m.CRDPaths() {
		if found, err := m.Run.CRDs.Find(path, kind); found != nil || err != nil {
			return found, err
		}
	}
	for _, target := range m.Run.Mentioning(kind.Kind) {
		if d := m.Run.Module(target).XRD; d != nil && d.CRD != nil && d.API.Group == kind.Group && d.API.Kind == kind.Kind {
			return &crds.Definition{CRD: d.CRD, Place: d.APIPlace(fieldpath.New("kind")), Composite: true}, nil
		}
	}
	for i, reference := range m.Config.CRDs.Packages {
		dir, _, err := m.Run.CRDs.Package(m.Run.Ctx, reference)
		if err != nil {
			return nil, UnreachableError{err}
		}
		found, err := m.Run.CRDs.Find(dir, kind)
		if err != nil {
			return nil, UnreachableError{fmt.Errorf("%s: %w", reference, err)}
		}
		if found != nil {
			at := m.Config.Place(fieldpath.New("crds", "packages").Index(i))
			return &crds.Definition{CRD: found.CRD, Place: at, Composite: found.Composite}, nil
		}
	}
	return nil, nil
}

// Declared returns the entry of #Kinds for a kind, and its name.
func (m *Module) Declared(kind schema.GroupKind) (name string, declared contract.Kind, ok bool) {
	for candidate, entry := range m.CUE.Declarations().Kinds {
		if entry.Group == kind.Group && entry.Kind == kind.Kind && (!ok || candidate < name) {
			name, declared, ok = candidate, entry, true
		}
	}
	return name, declared, ok
}
