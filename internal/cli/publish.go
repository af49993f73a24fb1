package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/crossplane/pipeline"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/publish/release"
)

type publishFlags struct {
	runFlags
	release             release.Options
	dir, format         string
	metadata, selectors []string
	publishModule       bool
}

func publishCommand() *cobra.Command {
	var f publishFlags
	cmd := &cobra.Command{
		Use:   "publish {--tag TAG [PATH...] | MODULE@VERSION}",
		Short: "Check an API, and publish it as a Crossplane Configuration",
		Long: "Check the module that the tag selects, review it against the version before, and push the CUE module, the function\n" +
			"image and a Configuration, bound by digest. It prints the manifests that install the release.\n" +
			"A ServiceBundle is released as a Configuration alone.\n" +
			"A published version never changes, and running the command again completes an interrupted release.",
		Example: "  cuegate publish --tag v1.2.3 --registry registry.example/platform | kubectl apply -f -\n" +
			"  cuegate publish --tag apis/web/v1.2.3 --dry-run --format json",
		RunE: f.run,
	}
	f.bind(cmd)
	flags := cmd.Flags()
	o := &f.release
	flags.StringVar(&o.Tag, "tag", "", "the `tag` to publish, such as v1.2.3 or apis/web/v1.2.3; it need not exist in git")
	flags.StringVar(&o.Registry, "registry", "", "`HOST/PREFIX` under which all artifacts go (default the configuration's)")
	flags.BoolVar(&o.Flat, "flat", false, "put every repository directly under the prefix, for a registry that has no nested names")
	flags.StringVar(&f.dir, "dir", "", "the API's `folder`; the same as a PATH argument")
	flags.BoolVar(&o.DryRun, "dry-run", false, "do everything but write to the registry")
	flags.BoolVar(&o.Force, "force", false, "publish even a version that Crossplane cannot upgrade to")
	flags.BoolVar(&f.options.AcceptBreaking, "accept-breaking", false, "publish even if the change can lose data or a cloud resource; the version must still mark a breaking change")
	choiceFlag(cmd, &f.format, "format", "text", "print the manifests as text, or the release record as json", "text", "json")
	flags.BoolVar(&o.Client.Insecure, "insecure", false, "allow plain HTTP to any registry")
	flags.StringVar(&o.PullSecret, "pull-secret", "", "`name` of the Secret with which the manifests reach a private registry")
	flags.StringArrayVar(&o.Build.AllowFiles, "allow-file", nil, "publish the files that match this `glob`, although they look like secrets, are hidden, or are generated CUE that git ignores")
	flags.StringArrayVar(&f.metadata, "metadata", nil, "a label or annotation for the artifacts, as `KEY=VALUE`")

	stdlibFlag(cmd, &f.options.Stdlib)

	function := &o.Build.Function
	flags.StringArrayVar(&o.Binaries, "function-binary", nil, functionBinaryUsage)
	flags.StringVar(&function.Ref, "function-ref", "", "use the function at this `reference` instead of building one")
	flags.BoolVar(&function.Embed, "embed", false, "bake the module and its dependencies into the function image")
	flags.BoolVar(&function.Pin, "pin-function", false, "depend on the function by digest, not by range")
	flags.StringVar(&function.Range, "function-version", "", "`range` of the function's versions to depend on (default its own and later)")
	flags.StringVar(&function.Tag, "function-tag", "", "`tag` of the shared function (default cuegate's version)")
	flags.StringVar(&function.Name, "function-name", "", "`name` of the Function in the cluster (default the one that Crossplane gives it)")

	flags.StringVar(&o.Package, "package", "", "push the Configuration to this `reference` instead")
	flags.StringVar(&o.Build.Name, "name", "", "`name` of the Configuration (default PLURAL.GROUP)")
	flags.StringVar(&o.Build.CompositionName, "composition-name", "", "`name` of the Composition (default PLURAL.GROUP)")
	flags.StringVar(&o.Build.Crossplane, "crossplane-constraint", "", crossplaneUsage)
	flags.BoolVar(&f.publishModule, "publish-module", false, "with MODULE@VERSION, push the module too, as --tag always does")

	environment := &o.Build.Environment
	flags.StringArrayVar(&environment.Names, "environment-config", nil, "`name` of an EnvironmentConfig to give the module")
	flags.StringArrayVar(&f.selectors, "environment-config-selector", nil, "select an EnvironmentConfig by `LABEL=FIELD_PATH` pairs, separated by commas")
	flags.StringVar(&environment.Package, "environment-config-function-ref", pipeline.EnvironmentPackage, "`repository` of the function that reads EnvironmentConfigs")
	flags.StringVar(&environment.Version, "environment-config-function-version", pipeline.EnvironmentVersion, "`range` of that function's versions")
	groupFlags(cmd,
		flagGroup{"What to publish", "tag dir dry-run accept-breaking force allow-file metadata format"},
		flagGroup{"The registry", "registry flat pull-secret insecure"},
		flagGroup{"The Configuration", "name composition-name crossplane-constraint package publish-module stdlib-path"},
		flagGroup{"The function", "embed function-binary function-tag function-ref function-version pin-function function-name"},
		flagGroup{"EnvironmentConfigs", "environment-config environment-config-selector environment-config-function-ref environment-config-function-version"},
	)
	return cmd
}

const (
	functionBinaryUsage = "a static Linux `file` of cuegate-function, once for each architecture (default those beside cuegate)"
	crossplaneUsage     = "`range` of the Crossplane versions that may install the package"
)

func (f *publishFlags) run(cmd *cobra.Command, args []string) error {
	options, err := f.releaseOptions(args)
	if err != nil {
		return err
	}
	options.Log = cmd.ErrOrStderr()
	options.Checked = func(checked *lint.Report, complete bool) error {
		return report.Write(cmd.ErrOrStderr(), "text", checked, report.Options{Incomplete: !complete})
	}
	outcome, err := publishChecked(cmd.Context(), options)
	if err != nil {
		return refusalAsFault(err)
	}
	result := outcome.Manifests
	var aside []byte
	switch {
	case f.format == "json":
		if result, err = outcome.RecordJSON(); err != nil {
			return err
		}
		aside = outcome.Manifests
	case options.Module != "" && !options.DryRun:
		result = f.cuefnLines(outcome)
		aside = outcome.Manifests
	}
	if len(aside) > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "\nTo install the release, apply:\n\n%s", aside)
	}
	_, err = cmd.OutOrStdout().Write(result)
	return err
}

func refusalAsFault(err error) error {
	if placed, ok := errors.AsType[*source.Error](err); ok {
		return fault{source.Errorf(shortPlace(placed.Place), "rejected: %s", placed.Message)}
	}
	if release.Refused(err) {
		return fault{err}
	}
	return err
}

func (f *publishFlags) releaseOptions(args []string) (o release.Options, err error) {
	o = f.release
	if o.Check, err = f.resolve(); err != nil {
		return o, err
	}
	o.Client.CacheDir, o.Client.Offline = o.Check.CacheDir, o.Check.Offline
	switch {
	case o.Client.Offline && !o.DryRun:
		return o, errors.New("--offline goes only with --dry-run")
	case o.Tag != "":
		o.Paths = args
	case len(args) == 1 && strings.Contains(args[0], "@"):
		o.Module = args[0]
		o.Build.CuefnNames = true
		o.Build.KeepModule = !f.publishModule
	default:
		return o, errors.New("say which version to publish, as in --tag v1.2.3")
	}
	if f.dir != "" {
		o.Paths = slices.Concat(o.Paths, []string{f.dir})
	} else if f.publishModule && len(o.Paths) == 0 {
		o.Paths = []string{"."}
	}
	for _, text := range f.selectors {
		selector, err := pipeline.ParseSelector(text)
		if err != nil {
			return o, err
		}
		o.Build.Environment.Selectors = append(o.Build.Environment.Selectors, selector)
	}
	if o.Build.Metadata, err = parseMetadata(f.metadata); err != nil {
		return o, err
	}
	return o, mustExist(o.Paths)
}

func parseMetadata(pairs []string) (map[string]string, error) {
	metadata := map[string]string{}
	for _, pair := range pairs {
		switch key, value, _ := strings.Cut(pair, "="); {
		case key == "" || value == "":
			return nil, fmt.Errorf("--metadata %q is not of the form KEY=VALUE", pair)
		case metadata[key] != "":
			return nil, fmt.Errorf("--metadata sets %q twice", key)
		default:
			metadata[key] = value
		}
	}
	return metadata, nil
}

// cuefnLines are what scripts written for cuefn read.
func (f *publishFlags) cuefnLines(outcome *release.Outcome) (lines []byte) {
	if module, verb := outcome.Record.Module, "published"; f.publishModule {
		if outcome.ModuleReused {
			verb = "reused"
		}
		lines = fmt.Appendf(lines, "%s module %s@%s\n", verb, module.Name, module.Digest)
	}
	return fmt.Appendf(lines, "pushed %s\n", outcome.Record.Configuration.Pinned())
}

// publishChecked publishes behind every rule.
func publishChecked(ctx context.Context, options release.Options) (*release.Outcome, error) {
	options.Check.NoCache = true
	return release.Run(ctx, checkInWorkers, options)
}
