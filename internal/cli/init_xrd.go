package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/internal/renderer/composition"
	"github.com/cuegate/cuegate/internal/scaffold"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
)

// holdsDefinition reports whether a file has an XRD or a Composition, and so is no bundle.
func holdsDefinition(name string) bool {
	path, err := discover.Abs(name)
	if err != nil {
		return false
	}
	objects, _ := manifests.ReadFile(path) // reading it as a bundle reports the error
	return slices.ContainsFunc(objects, func(o *manifests.Object) bool {
		return o.Kind == manifests.XRDKind || o.Kind == manifests.CompositionKind
	})
}

// fromXRD returns the module for the file's XRD and one of its Compositions.
func (f *fromFlags) fromXRD(cmd *cobra.Command, names scaffold.Options) (scaffold.Files, error) {
	xrd, err := f.chooseXRD(names.Kind)
	if err != nil {
		return nil, err
	}
	target, err := f.chooseTarget(xrd)
	if err != nil {
		return nil, err
	}
	options := f.options
	options.Timeout = watchdog.Default.Time
	options.MaxMemory = watchdog.Default.Memory
	var files scaffold.Files
	err = withModules(cmd, options, []discover.Target{target}, func(loaded []*simulate.Module) error {
		old := loaded[0]
		if err := portable(old); err != nil {
			return err
		}
		ported, lost, err := scaffold.FromXRD(old, names.Module)
		for _, loss := range lost {
			item := old.Secrets.Scrub(loss.Message)
			if !loss.Place.IsZero() {
				item = fmt.Sprintf("%s:%d: %s", shortPath(loss.Place.File), loss.Place.Line, item)
			}
			f.lost = append(f.lost, item)
		}
		files = ported
		return err
	})
	if err != nil {
		return nil, err
	}
	f.ported = true
	if target.Sources().Composition != nil {
		f.original = shortPath(target.File)
	}
	return files, nil
}

// portable returns why an API is too broken to be translated, or nil.
func portable(old *simulate.Module) error {
	if err := servable(old); err != nil {
		return err
	}
	if c, ok := old.Renderer.(*composition.Composition); ok && len(c.Problems()) > 0 {
		problem := c.Problems()[0]
		return fault{source.Errorf(shortPlace(problem.Place), "%s", problem.Message)}
	}
	return nil
}

// chooseXRD returns the file's only XRD, or that of a kind.
func (f *fromFlags) chooseXRD(kind string) (*manifests.Object, error) {
	xrds, err := readKind(f.file, manifests.XRDKind)
	if err != nil {
		return nil, err
	}
	var kinds []string
	for _, xrd := range xrds {
		if xrd.Err != nil {
			return nil, fault{xrd.Err}
		}
		defined := xrd.Field("spec").Text("names", "kind")
		if defined == kind || kind == "" && len(xrds) == 1 {
			return xrd, nil
		}
		kinds = append(kinds, defined)
	}
	return nil, fmt.Errorf("%s defines %s; pass one of them as --kind", f.file, strings.Join(kinds, ", "))
}

// chooseTarget returns the XRD with the Composition that the flag names, else with its default one, else with the first.
func (f *fromFlags) chooseTarget(xrd *manifests.Object) (discover.Target, error) {
	root := discover.TreeOf(xrd.File)
	targets := slices.DeleteFunc(discover.Compositions(root, xrd.File), func(t discover.Target) bool {
		return t.Sources().XRD == nil || *t.Sources().XRD != xrd.Ref
	})
	if len(targets) == 0 {
		dir := filepath.Dir(xrd.File)
		sources := manifests.Sources{Root: root, XRD: &xrd.Ref}
		targets = []discover.Target{{Format: discover.Composition, Dir: dir, File: xrd.File, Object: xrd.Name, Manifests: sources.Pack(dir)}}
	}
	spec := xrd.Field("spec")
	wanted := cmp.Or(f.composition, spec.Text("enforcedCompositionRef", "name"), spec.Text("defaultCompositionRef", "name"))
	file, _ := discover.Abs(wanted) // a name need not be a path
	chosen := slices.IndexFunc(targets, func(t discover.Target) bool { return t.Object == wanted || t.File == file })
	if chosen < 0 && f.composition != "" {
		return discover.Target{}, fmt.Errorf("%s is not one of the Compositions of %s in %s", f.composition, xrd.Name, shortPath(root))
	}
	chosen = max(chosen, 0)
	for i, other := range targets {
		if i != chosen {
			f.lost = append(f.lost, fmt.Sprintf("%s: the Composition %q, since a module has one; this is %q, and --composition chooses another",
				shortPath(other.File), other.Object, targets[chosen].Object))
		}
	}
	if targets[chosen].Sources().Composition == nil {
		f.lost = append(f.lost, "resources, since no Composition of the XRD was found")
	}
	return targets[chosen], nil
}
