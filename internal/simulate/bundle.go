package simulate

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/renderer/bundle"
	"github.com/cuegate/cuegate/internal/renderer/bundle/stdlib"
)

func (m *Module) loadBundle() {
	if !source.Exists(m.Bundle) { // the base of a release, of which only the package is left
		m.XRD, m.LoadErr = bundle.SavedXRD(PackageDir(m.Bundle))
		return
	}
	m.Conversion = m.Run.Convert(m.Bundle, m.Config, bundle.Options{})
	m.Name, m.XRD = cmp.Or(m.Conversion.Meta.Name, filepath.Base(m.Bundle)), m.Conversion.XRD
	m.AllXRDProblems = sync.OnceValue(m.Conversion.XRDProblems)
	if m.XRD == nil {
		m.LoadErr = m.Conversion.Err()
	}
}

// Convert converts a bundle with the stdlib that the run's options name, else the configuration's, else its own.
func (r *Run) Convert(file string, settings *config.Config, options bundle.Options) *bundle.Conversion {
	options.Stdlib = cmp.Or(r.Options.Stdlib, configuredStdlib(settings))
	return bundle.Read(file).Convert(r.Ctx, r.stdlibs, options)
}

func configuredStdlib(settings *config.Config) string {
	return stdlib.Locate(settings.Bundles.Stdlib, filepath.Dir(settings.File))
}

// BundleSources returns the files and folders that a bundle's package is made from.
func BundleSources(file string) []string {
	sources, location := []string{file}, bundle.Read(file).StdlibLocation()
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
func ComparableXRDs(old, updated *Module) (was, is *xrd.Definition, whole bool) {
	partial := func(m *Module) bool { return m.Conversion != nil && m.Conversion.Partial }
	if !partial(old) && !partial(updated) {
		return old.XRD, updated.XRD, true
	}
	return bundle.WithoutFragments(old.XRD), bundle.WithoutFragments(updated.XRD), false
}

// PackageDir returns the folder that a bundle's package is kept in: xpkg beside it or, where that
// is another bundle's to use, one named after its file.
func PackageDir(file string) string {
	const folder = "xpkg"
	dir, name := filepath.Dir(file), filepath.Base(file)
	if name != discover.BundleName {
		targets, _ := discover.Under(dir) // what cannot be listed is reported if it is checked
		if slices.ContainsFunc(targets, func(t discover.Target) bool { return t.Dir == dir && t.Bundle != "" && t.Bundle != file }) {
			return filepath.Join(dir, folder+"-"+strings.TrimSuffix(name, filepath.Ext(name)))
		}
	}
	return filepath.Join(dir, folder)
}

func (m *Module) bundleFiles() []string {
	if m.Conversion == nil {
		return []string{m.Bundle}
	}
	return append([]string{m.Bundle}, m.Conversion.ExampleFiles()...)
}

// bundleNames reads no stdlib, since checking one module must not wait for another's registry.
func bundleNames(file string) []string {
	api := bundle.Read(file).API()
	return append([]string{api.Kind, api.Plural}, api.ShortNames...)
}
