package release

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/publish/internal/artifact"
)

// packagesOf replaces ordinary Compositions with the packages that they belong to, each as a
// target whose File is the crossplane.yaml. A Composition with none cannot be published.
func packagesOf(targets []discover.Target) []discover.Target {
	var publishable []discover.Target
	for _, target := range targets {
		if target.Format == discover.Composition {
			meta := target.Sources().Package
			if meta == nil {
				continue
			}
			dir := filepath.Dir(meta.File)
			target = discover.Target{Format: discover.Composition, Dir: dir, File: meta.File, Manifests: manifests.Sources{Package: meta}.Pack(dir)}
		}
		if !slices.Contains(publishable, target) {
			publishable = append(publishable, target)
		}
	}
	return publishable
}

// runPackage releases a crossplane.yaml, with the XRDs and Compositions below it, as a Configuration.
func (r *run) runPackage(ctx context.Context, target discover.Target) error {
	if flag := r.packageFlag(); flag != "" {
		return fmt.Errorf("%s does not apply to %s, which is published as it is written", flag, target.File)
	}
	meta, err := new(manifests.Reader).Read(*target.Sources().Package)
	if err != nil {
		return err
	}
	if err := checkMeta(meta); err != nil {
		return err
	}
	objects, err := discover.Packaged(meta.Ref)
	if err != nil {
		return err
	}
	_, r.outcome.Version, _ = SplitTag(r.Tag) // Select has checked it
	r.hasNoModule = true
	if err := r.configure(target.Dir); err != nil {
		return err
	}
	if r.Build.Layout, err = r.publisher.PackageLayout(meta.Name, r.outcome.Version, r.Registry, r.Package); err != nil {
		return err
	}
	if _, err := r.describeSource(ctx, target.Dir); err != nil {
		return err
	}
	if err := r.gatePackage(ctx, meta, objects); err != nil {
		return err
	}
	written := artifact.Package{Tag: r.Build.Layout.Configuration, Meta: meta.Doc.Map(), Metadata: r.Build.Metadata, Source: r.Build.Source}
	for _, object := range objects {
		written.Objects = append(written.Objects, object.Doc.Map())
	}
	built, err := written.Release()
	if err != nil {
		return err
	}
	return r.push(ctx, built)
}

// packageFlag returns a flag that was given, and that a package's release would pass over.
func (r *run) packageFlag() string {
	if r.Build.Name+r.Build.Crossplane+r.Build.CompositionName != "" {
		return "a flag that sets a name or the range of Crossplane"
	}
	return r.moduleFlag()
}

// checkMeta fails for what Crossplane refuses in a crossplane.yaml.
func checkMeta(meta *manifests.Object) error {
	if meta.Err != nil {
		return meta.Err
	}
	if faults := validation.IsDNS1123Subdomain(meta.Name); len(faults) > 0 {
		return source.Errorf(meta.Doc.Place(fieldpath.New("metadata", "name")), "%q is not a valid name for a Configuration: %s", meta.Name, faults[0])
	}
	ranges := []fieldpath.Field{meta.Field("spec", "crossplane", "version")}
	for _, dependency := range meta.Field("spec", "dependsOn").Items() {
		ranges = append(ranges, dependency.Get("version"))
	}
	for _, field := range ranges {
		if _, err := semver.NewConstraint(field.Text()); err != nil && field.Written && !strings.HasPrefix(field.Text(), "sha256:") {
			return source.Errorf(meta.Doc.Place(field.Path), "%s is not a semantic version range, such as >=v1.0.0", field.Path)
		}
	}
	return nil
}

// gatePackage checks every API of a package, and reviews them against the version before.
func (r *run) gatePackage(ctx context.Context, meta *manifests.Object, objects []*manifests.Object) error {
	r.Check.Paths = nil
	for _, object := range objects {
		isAPI := object.Kind == manifests.CompositionKind || object.Kind == manifests.XRDKind
		if isAPI && !slices.Contains(r.Check.Paths, object.File) {
			r.Check.Paths = append(r.Check.Paths, object.File)
		}
	}
	if len(r.Check.Paths) == 0 {
		return artifact.Refuse("there is no XRD and no Composition below %s, apart from examples and tests", meta.File)
	}
	r.publisher.Progress("checking %s %s", meta.Name, r.outcome.Version)
	baseDir, err := r.fetchPreviousPackage(ctx)
	defer os.RemoveAll(baseDir)
	if err != nil {
		return fmt.Errorf("cannot read the version to review against: %w", err)
	}
	checked, err := r.checkAgainst(ctx, baseDir)
	if checked == nil {
		return err
	}
	r.outcome.Report = checked
	shown := r.Checked(checked, err == nil)
	if err != nil {
		return err
	}
	for _, object := range objects {
		isChecked := slices.ContainsFunc(checked.Modules, func(m lint.ModuleReport) bool { return m.Module == object.Name })
		if object.Kind == manifests.CompositionKind && !isChecked {
			return source.Errorf(object.Place(), "this Composition was not checked, so it is not published; one that runs a CUE module is published with that module")
		}
	}
	var roles [][]byte
	for _, module := range checked.Modules {
		roles = append(roles, module.Role)
		one := *checked
		one.Modules = []lint.ModuleReport{module}
		if err := r.verdict(&one); err != nil {
			return err
		}
	}
	r.role, err = compose.MergeRoles(meta.Name, roles)
	return cmp.Or(err, shown)
}

// fetchPreviousPackage returns a new folder with the package that users upgrade from, or "" for a first release.
func (r *run) fetchPreviousPackage(ctx context.Context) (string, error) {
	stream, err := r.previousStream(ctx)
	if err != nil || stream == nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "cuegate-publish-")
	if err != nil {
		return "", err
	}
	// A package holds no EnvironmentConfigs, so both versions are rendered with today's.
	targets, _ := discover.Find(r.Check.Paths...) // the check reports the error
	var reader manifests.Reader
	var added []manifests.Ref
	for _, target := range targets {
		for _, ref := range slices.Concat(target.Sources().Environments, target.Sources().Functions) {
			if object, err := reader.Read(ref); err == nil && !slices.Contains(added, ref) {
				added = append(added, ref)
				stream = slices.Concat(stream, []byte("\n---\n"), object.Text.Data)
			}
		}
	}
	return dir, source.WriteFile(filepath.Join(dir, xpkg.StreamFile), stream)
}
