// Package release is all that `cuegate publish` does: it selects the module, checks it, reviews it against
// the version before, and has package artifact build and push it.
package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"cuelang.org/go/mod/module"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/publish"
	"github.com/cuegate/cuegate/publish/internal/artifact"
	"github.com/cuegate/cuegate/publish/internal/modpack"
)

// Options say what to publish. Tag and a registry are enough.
type Options struct {
	// Tag is the git tag, which need not exist, and Paths is where its module is looked for.
	Tag   string
	Paths []string
	// Module is path@version, and stands in for Tag. With no Paths, it names a module that is published already.
	Module string

	// Registry is HOST/PREFIX. It defaults to the configuration's, and then to DefaultRegistry.
	Registry, DefaultRegistry string
	// Flat puts every repository directly under the prefix, for a registry that has no nested names.
	Flat bool
	// Package replaces the Configuration's reference.
	Package string
	// Client holds explicit logins, which come before Docker's and CUE's, and other settings of the registry client.
	Client oci.Options

	// Check holds the settings of the check. Run fills in what is checked, and against what.
	Check lint.Options
	// Build holds the settings of the artifacts. Run fills in its Layout, Folder, Source, Dependencies and the function's Binaries.
	Build artifact.Request
	// Binaries are the paths of the function's binaries. They default to those beside this program.
	Binaries []string
	// PullSecret is the Secret that the manifests give the cluster for a private registry.
	PullSecret string

	// Force publishes a version that Crossplane cannot upgrade to.
	Force  bool
	DryRun bool

	// Log is told of each step, in lines that no terminal or runner acts on.
	Log io.Writer
	// Checked is given the findings before anything is built, and whether every check could be made.
	// Its error stops the release.
	Checked func(report *lint.Report, complete bool) error
}

// Outcome is what came of a run. With an error, it holds as much as there is.
type Outcome struct {
	// Report is the check, with the changes since Previous.
	Report *lint.Report
	// Previous is the version that this one was reviewed against, or "".
	Version, Previous string
	Record            publish.Record
	// ModuleReused means that the module was published already.
	ModuleReused bool
	// Manifests is the YAML that installs the release.
	Manifests []byte
}

// RecordJSON returns the record as it is stored.
func (o *Outcome) RecordJSON() ([]byte, error) { return artifact.MarshalRecord(o.Record) }

// Refused reports whether an error of Run is a verdict on the release, and not a failure to run.
func Refused(err error) bool {
	_, inFile := errors.AsType[*source.Error](err)
	return inFile || errors.Is(err, artifact.ErrRefused)
}

// CheckFunc is the gate that a release must pass, such as rules.Check.
type CheckFunc func(context.Context, lint.Options) (*lint.Report, error)

type run struct {
	Options
	check     CheckFunc
	publisher *artifact.Publisher
	outcome   Outcome
	// hasNoModule is set for a bundle and for a crossplane.yaml.
	hasNoModule bool
	// role is the ClusterRole that Crossplane needs for the module, as YAML, or nil.
	role []byte
}

// Run publishes one release. The outcome is never nil.
func Run(ctx context.Context, check CheckFunc, options Options) (*Outcome, error) {
	r := &run{Options: options, check: check, publisher: newPublisher(options.Client, options.Log, options.DryRun)}
	err := r.run(ctx)
	return &r.outcome, r.Build.Layout.Explain(err)
}

func newPublisher(client oci.Options, log io.Writer, dryRun bool) *artifact.Publisher {
	return &artifact.Publisher{Client: oci.New(client), DryRun: dryRun, Progress: func(format string, args ...any) {
		fmt.Fprintln(log, report.Plain(fmt.Sprintf(format, args...)))
	}}
}

func (r *run) run(ctx context.Context) error {
	target, version, err := r.selectModule()
	if err != nil {
		return err
	}
	if target.Format == discover.Bundle {
		return r.runBundle(ctx, target.File)
	}
	if target.Format == discover.Composition {
		return r.runPackage(ctx, target)
	}
	dir := target.Dir
	r.outcome.Version = version.Version()
	if err := r.configure(cmp.Or(dir, ".")); err != nil {
		return err
	}
	if r.Build.Layout, err = r.publisher.Layout(version, r.Registry, r.Package); err != nil {
		return err
	}
	if dir, err = r.describeSource(ctx, dir); err != nil {
		return err
	}
	previous, err := r.publisher.Previous(ctx, r.Build.Layout)
	if err != nil {
		return fmt.Errorf("cannot find the version to review against: %w", err)
	}
	var baseDir string
	if previous != nil {
		r.outcome.Previous = previous.Version.Version()
		baseDir = previous.Dir
	}
	r.Check.EnvironmentSupplied = len(r.Build.Environment.Names)+len(r.Build.Environment.Selectors) > 0
	if err := r.gate(ctx, fileOf(dir), baseDir); err != nil {
		return err
	}
	if r.outcome.Report.Modules[0].LacksEnvironment {
		return artifact.Refuse("the module renders only with an environment, and its Composition would have no step that supplies one: " +
			"add `#Pipeline: environmentConfigs: [\"NAME\"]`, or pass --environment-config NAME")
	}
	r.Build.Dependencies = r.outcome.Report.Modules[0].Dependencies
	if function := &r.Build.Function; function.Ref == "" {
		if function.Binaries, err = readBinaries(r.Binaries); err != nil {
			return err
		}
	}
	built, err := r.publisher.Build(ctx, r.Build)
	if err != nil {
		return err
	}
	return r.push(ctx, built)
}

// fileOf returns a file that stands for the API in a folder. The folder itself would stand for those below it too.
func fileOf(dir string) string {
	if files := discover.PackageFiles(dir); dir != discover.ModuleRoot(dir) && len(files) > 0 {
		return files[0]
	}
	return filepath.Join(dir, "cue.mod", "module.cue")
}

func (r *run) push(ctx context.Context, built *artifact.Release) error {
	manifests, err := built.Manifests(r.role, r.PullSecret)
	if err != nil {
		return err
	}
	if err := r.publisher.Push(ctx, built); errors.Is(err, oci.ErrUnreachable) {
		return fmt.Errorf("%w; run this again to complete the release", err)
	} else if err != nil {
		return err
	}
	r.outcome.Record = built.Record
	r.outcome.ModuleReused = built.ReusesModule()
	r.outcome.Manifests = manifests
	return nil
}

// selectModule sets the folder to publish. The target is zero where the module is to be taken from its registry.
func (r *run) selectModule() (target discover.Target, version module.Version, err error) {
	if r.Module != "" {
		if version, err = modules.ParseRef(r.Module); err != nil || len(r.Paths) == 0 {
			return target, version, err
		}
		r.Tag = version.Version()
	}
	if target, err = Select(r.Tag, r.Paths...); err != nil || target.Format != discover.CUEModule {
		return target, version, err
	}
	_, number, _ := SplitTag(r.Tag) // Select has checked it
	if r.Build.Folder, err = modpack.Open(target.Dir, number); err != nil {
		return target, version, err
	}
	if found := r.Build.Folder.Version; r.Module != "" && !found.Equal(version) {
		return target, version, fmt.Errorf("%s holds the module %s, not %s", target.Dir, found.Path(), version.Path())
	}
	return target, r.Build.Folder.Version, nil
}

// configure fills in what the options leave to .cuegate.yaml.
func (r *run) configure(dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	settings, err := config.Find(dir)
	if err != nil {
		return errors.New(err.Error()) // a fault in the configuration is no verdict on the release
	}
	if r.Package == "" {
		r.Registry = cmp.Or(r.Registry, settings.Publish.Registry, r.DefaultRegistry)
		if r.Registry == "" {
			return fmt.Errorf("no registry to publish to: pass --registry HOST/PREFIX, or set publish.registry in %s", config.FileName)
		}
	}
	if r.Registry != "" && r.Client.Insecure {
		r.Registry = strings.TrimSuffix(r.Registry, "+insecure") + "+insecure"
	}
	r.publisher.Flat = r.Flat || settings.Publish.Flat
	r.PullSecret = cmp.Or(r.PullSecret, settings.Publish.PullSecret)
	r.Build.Crossplane = cmp.Or(r.Build.Crossplane, settings.Publish.Crossplane)
	r.Build.CompositionName = cmp.Or(r.Build.CompositionName, settings.Publish.CompositionName)
	r.Build.AllowFiles = append(r.Build.AllowFiles, settings.Publish.AllowFiles...)
	function := &r.Build.Function
	function.Pin = function.Pin || function.Range == "" && settings.Publish.PinFunction
	if function.Ref == "" && !function.Embed {
		function.Ref, function.Embed = settings.Publish.FunctionRef, settings.Publish.Embed
	}
	switch {
	case function.Ref != "" && function.Embed:
		return errors.New("a module cannot be embedded in a function that exists: choose one of --embed and --function-ref")
	case function.Tag != "" && (function.Embed || function.Ref != ""):
		return errors.New("--function-tag names a new shared function, so it goes with neither --embed nor --function-ref")
	case function.Range != "" && (function.Embed || function.Pin):
		return errors.New("--embed and --pin-function depend on a digest, so --function-version goes with neither")
	}
	return nil
}

// describeSource returns the folder to check, which it fetches if there is none.
func (r *run) describeSource(ctx context.Context, dir string) (_ string, err error) {
	if dir != "" {
		r.Build.Source, err = artifact.SourceOf(ctx, dir, strings.TrimPrefix(r.Tag, "refs/tags/"))
		r.compareWithTag(ctx, dir)
		return dir, err
	}
	published, err := r.Build.Layout.Published(ctx)
	if err != nil {
		return "", err
	}
	r.Build.Source = artifact.Builder()
	return published.Dir, nil
}

// compareWithTag warns where git knows the tag, and the folder is not what it points at.
func (r *run) compareWithTag(ctx context.Context, dir string) {
	repo, err := git.Open(dir)
	if err != nil {
		return
	}
	switch tagged, err := repo.Resolve(ctx, "refs/tags/"+r.Build.Source.Tag); {
	case err != nil:
	case tagged != r.Build.Source.Commit:
		r.publisher.Progress("warning: git's tag %s is commit %.12s, but what is published is the checkout of %.12s", r.Build.Source.Tag, tagged, r.Build.Source.Commit)
	case r.Build.Source.Dirty:
		r.publisher.Progress("warning: what is published has changes that git's tag %s does not", r.Build.Source.Tag)
	}
}

// Refuse returns an error for which Refused holds.
func Refuse(format string, args ...any) error { return artifact.Refuse(format, args...) }
