package cli

import (
	"cmp"
	"fmt"
	"path/filepath"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
)

// compositionFlags name a Composition and its XRD by their files.
type compositionFlags struct{ composition, xrd string }

// targets returns the Compositions of the file, each with the XRD that the flag names, or none.
// The Functions and EnvironmentConfigs are still those of the repository around the file.
func (f compositionFlags) targets() ([]discover.Target, error) {
	compositions, err := readKind(f.composition, manifests.CompositionKind)
	if err != nil {
		return nil, err
	}
	var xrds []*manifests.Object
	if f.xrd != "" {
		if xrds, err = readKind(f.xrd, manifests.XRDKind); err != nil {
			return nil, err
		}
	}
	file := compositions[0].File
	dir := filepath.Dir(file)
	root, _ := git.Root(file)
	root = cmp.Or(root, dir)
	index := discover.Manifests(root, file)

	var targets []discover.Target
	for _, composition := range compositions {
		sources := index.SourcesOf(composition.Ref)
		sources.XRD, sources.Examples = nil, nil
		for _, xrd := range xrds {
			if xrd.Err != nil || xrd.Defines(manifests.ComposedKind(composition)) {
				sources.XRD = &xrd.Ref
			}
		}
		if f.xrd == "" || sources.XRD != nil {
			targets = append(targets, discover.Target{Format: discover.Composition, Dir: dir, File: file, Object: composition.Name, Manifests: sources.Pack(dir)})
		}
	}
	if len(targets) == 0 {
		return nil, fmt.Errorf("%s has no XRD for %s, which the Composition is for", f.xrd, manifests.ComposedKind(compositions[0]))
	}
	return targets, nil
}

// readKind returns the objects of a kind in a file, of which there is at least one.
func readKind(name string, kind schema.GroupKind) ([]*manifests.Object, error) {
	path, err := discover.Abs(name)
	if err != nil {
		return nil, err
	}
	objects, err := manifests.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var found []*manifests.Object
	var unparsed error
	for _, object := range objects {
		if object.Kind == kind {
			found = append(found, object)
		} else if object.Err != nil {
			unparsed = fault{object.Err}
		}
	}
	if len(found) == 0 {
		return nil, cmp.Or(unparsed, fmt.Errorf("%s holds no %s", name, kind.Kind))
	}
	return found, nil
}

// forComposite narrows ordinary Compositions down to those that Crossplane may choose for an XR or a claim.
func forComposite(targets []discover.Target, composite renderer.Object) []discover.Target {
	kind := compose.GroupKind(composite)
	selection := manifests.SelectionOf(composite)
	var reader manifests.Reader
	read := func(ref *manifests.Ref) *manifests.Object {
		if ref == nil {
			return nil
		}
		object, _ := reader.Read(*ref) // loading the target reports the error
		return object
	}
	var chosen []discover.Target
	for _, target := range targets {
		composition, xrd := read(target.Sources().Composition), read(target.Sources().XRD)
		if composition == nil || !selection.Admits(manifests.ChoiceOf(composition)) {
			continue
		}
		if xrd != nil && xrd.Defines(kind) || manifests.ComposedKind(composition) == kind {
			chosen = append(chosen, target)
			if xrd != nil && !selection.Labels.Written && xrd.Field("spec").Text("defaultCompositionRef", "name") == composition.Name {
				return []discover.Target{target}
			}
		}
	}
	return chosen
}

// noRenderer says why an API that loads composes nothing.
func noRenderer(m *simulate.Module) error {
	if m.Manifests != nil && len(m.Manifests.Templated) > 0 {
		return fmt.Errorf("%s is a template of a manifest; render it with its own tool first", shortPath(m.File))
	}
	return fmt.Errorf("the repository has no Composition for the XRD %s", m.Name)
}
