package release

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"cuelang.org/go/mod/module"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/renderer/bundle"
	"github.com/cuegate/cuegate/internal/renderer/loader"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/publish/internal/artifact"
)

// runBundle releases a ServiceBundle as a Configuration alone. It goes where that of the module
// from `init --from` will, so that users upgrade from one to the other.
func (r *run) runBundle(ctx context.Context, file string) error {
	if flag := r.moduleFlag(); flag != "" {
		return fmt.Errorf("%s is for a CUE module, and %s is a ServiceBundle", flag, file)
	}
	b := bundle.Read(file)
	if err := b.Err(); err != nil {
		return err
	}
	_, number, _ := SplitTag(r.Tag) // Select has checked it
	version, err := module.NewVersion(b.ModulePath(), number)
	if err != nil {
		return err
	}
	if own := b.Meta.Version; own != "" && strings.TrimPrefix(own, "v") != strings.TrimPrefix(number, "v") {
		r.publisher.Progress("warning: meta.version is %s, but the tag makes this release %s", own, number)
	}
	r.outcome.Version = number
	r.hasNoModule = true
	if err := r.configure(filepath.Dir(file)); err != nil {
		return err
	}
	if r.Build.Layout, err = r.publisher.ConfigurationLayout(version, r.Registry, r.Package); err != nil {
		return err
	}
	if _, err := r.describeSource(ctx, filepath.Dir(file)); err != nil {
		return err
	}
	baseDir, err := r.fetchPreviousXRD(ctx, file)
	defer os.RemoveAll(baseDir)
	if err != nil {
		return fmt.Errorf("cannot read the version to review against: %w", err)
	}
	if err := r.gate(ctx, file, baseDir); err != nil {
		return err
	}
	settings, err := config.Find(filepath.Dir(file))
	if err != nil {
		return err
	}
	// The stdlib's tag is not resolved again, so that what is published is what was checked.
	options := r.Check
	options.Refresh = false
	conversion := simulate.NewRun(ctx, filepath.Dir(file), options, nil).Convert(file, settings, bundle.Options{})
	built, err := r.buildBundle(conversion)
	if err != nil {
		return err
	}
	return r.push(ctx, built)
}

// moduleFlag returns a flag that was given, and that a bundle's release would pass over.
func (r *run) moduleFlag() string {
	switch b := r.Build; {
	case r.Module != "":
		return "MODULE@VERSION"
	case b.Function.Embed:
		return "--embed"
	case b.Function.Ref+b.Function.Name+b.Function.Range+b.Function.Tag != "" || b.Function.Pin:
		return "each flag on the function"
	case len(b.Environment.Names)+len(b.Environment.Selectors) > 0:
		return "--environment-config"
	}
	return ""
}

// fetchPreviousXRD returns a new folder with the XRD that users upgrade from, or "" for a first release.
func (r *run) fetchPreviousXRD(ctx context.Context, file string) (dir string, err error) {
	stream, err := r.previousStream(ctx)
	if err != nil || stream == nil {
		return "", err
	}
	if dir, err = os.MkdirTemp("", "cuegate-publish-"); err != nil {
		return "", err
	}
	return dir, bundle.SaveXRD(stream, loader.PackageDir(filepath.Join(dir, filepath.Base(file))))
}

// previousStream returns the documents of the Configuration that users upgrade from, or nil for a first release.
func (r *run) previousStream(ctx context.Context) (stream xpkg.Stream, err error) {
	r.outcome.Previous, stream, err = r.publisher.PreviousPackage(ctx, r.Build.Layout.Configuration.Context(), r.outcome.Version)
	return stream, err
}

// buildBundle refuses what it must, whatever the configuration has made of the rules' severities.
func (r *run) buildBundle(c *bundle.Conversion) (*artifact.Release, error) {
	switch {
	case c.Err() != nil:
		return nil, c.Err()
	case c.Unavailable != nil:
		return nil, fmt.Errorf("cannot fetch the stdlib: %w", c.Unavailable)
	case len(c.Placeholders) > 0:
		return nil, artifact.Refuse("these steps are placeholders, since no stdlib implements them: %s", strings.Join(c.Placeholders, ", "))
	}
	meta, err := xpkg.Meta{
		Kind: xpkg.KindConfiguration, Name: cmp.Or(r.Build.Name, c.Meta.Name), Crossplane: cmp.Or(r.Build.Crossplane, artifact.CrossplaneV2), DependsOn: c.Package.Meta.Dependencies(),
	}.Document()
	if err != nil {
		return nil, err
	}
	composition, err := xpkg.Composition(cmp.Or(r.Build.CompositionName, c.Package.Composition.Name), c.Package.Composition.Spec.CompositeTypeRef, c.Steps)
	if err != nil {
		return nil, err
	}
	composition.Labels = c.Package.Composition.Labels
	return artifact.Configuration{
		Tag: r.Build.Layout.Configuration, Meta: meta, Objects: []any{c.Package.XRD, composition}, Metadata: r.Build.Metadata, Source: r.Build.Source,
	}.Release()
}
