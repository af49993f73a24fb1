package loader

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/semver"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/internal/renderer/bundle"
	"github.com/cuegate/cuegate/internal/renderer/bundle/stdlib"
)

func (l *Loader) loadBundle(ctx context.Context, api *API, settings *config.Config) {
	if !source.Exists(api.File) { // the base of a release, of which only the package is left
		api.XRD, api.LoadErr = bundle.SavedXRD(PackageDir(api.File))
		return
	}
	c := l.Convert(ctx, api.File, settings, bundle.Options{})
	api.Conversion = c
	api.Name = cmp.Or(c.Meta.Name, filepath.Base(api.File))
	api.Major = semver.Major("v" + strings.TrimPrefix(c.Meta.Version, "v"))
	api.Files = func() []string { return append([]string{api.File}, c.ExampleFiles()...) }
	api.ExampleObjects = func() []Example { return bundleExamples(c) }
	api.SkipsFixtures = c.Unavailable != nil || len(discover.CUEFiles(api.Dir)) > 0
	api.XRD = c.XRD
	api.AllXRDProblems = sync.OnceValue(c.XRDProblems)
	if api.XRD == nil {
		api.LoadErr = c.Err()
	}
	if c.Package != nil {
		around := surroundingsOf(api.XRD)
		around.Root = cmp.Or(source.Repository(api.Dir), api.Dir)
		around.Access = l.access(settings)
		api.Renderer = c.Composition(around)
	}
}

// bundleExamples leaves it to the rule on a bundle's examples to report what cannot be read.
func bundleExamples(c *bundle.Conversion) []Example {
	var examples []Example
	for _, file := range c.ExampleFiles() {
		objects, _ := manifests.ReadFile(file)
		for _, object := range objects {
			if object.Doc != nil && object.Kind.Group == bundle.Group && object.Kind.Kind == c.XRD.API.Kind {
				examples = append(examples, Example{Object: object})
			}
		}
	}
	return examples
}

// Convert converts a bundle with the loader's stdlib, else the configuration's, else its own.
func (l *Loader) Convert(ctx context.Context, file string, settings *config.Config, options bundle.Options) *bundle.Conversion {
	options.Stdlib = cmp.Or(l.Stdlib, configuredStdlib(settings))
	return bundle.Read(file).Convert(ctx, l.Stdlibs, options)
}

func configuredStdlib(settings *config.Config) string {
	return stdlib.Locate(settings.Bundles.Stdlib, filepath.Dir(settings.File))
}

// BundleSources returns the files and folders that a bundle's package is made from.
func BundleSources(file string) []string {
	sources := []string{file}
	location := bundle.Read(file).StdlibLocation()
	if settings, err := config.Find(filepath.Dir(file)); err == nil && settings.Bundles.Stdlib != "" {
		sources, location = append(sources, settings.File), configuredStdlib(settings)
	}
	if filepath.IsAbs(location) {
		sources = append(sources, location)
	}
	return sources
}

// ComparableXRDs returns the XRDs of two forms of a module. Where a bundle on either side lacks its
// stdlib, the parameters that one may add are left out of both, and whole is false.
func ComparableXRDs(old, updated *API) (was, is *xrd.Definition, whole bool) {
	partial := func(m *API) bool { return m.Conversion != nil && m.Conversion.Partial }
	if !partial(old) && !partial(updated) {
		return old.XRD, updated.XRD, true
	}
	return bundle.WithoutFragments(old.XRD), bundle.WithoutFragments(updated.XRD), false
}

// PackageDir returns the folder that a bundle's package is kept in: xpkg beside it or, where that
// is another bundle's to use, one named after its file.
func PackageDir(file string) string {
	const folder = "xpkg"
	dir := filepath.Dir(file)
	name := filepath.Base(file)
	if !discover.IsBundleName(file) {
		source.MarkVolatile()             // the search records no listing
		targets, _ := discover.Under(dir) // what cannot be listed is reported if it is checked
		if slices.ContainsFunc(targets, func(t discover.Target) bool { return t.Dir == dir && t.Format == discover.Bundle && t.File != file }) {
			return filepath.Join(dir, folder+"-"+strings.TrimSuffix(name, filepath.Ext(name)))
		}
	}
	return filepath.Join(dir, folder)
}
