package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/publish/release"
)

func publishFunctionCommand() *cobra.Command {
	var o release.FunctionOptions
	cmd := &cobra.Command{
		Use:   "publish-function {--package REFERENCE | --output FILE}",
		Short: "Build the function's package on its own, and push or write it",
		Long: "Build the composition function as a Crossplane Function package. It takes cuefn's input, so it can replace\n" +
			"the package of a Function that ran cuefn. A tag that holds other content is rejected.",
		Example: "  cuegate publish-function --package registry.example/platform/function-cuegate:v0.1.0",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if o.Package == "" && o.Output == "" {
				return errors.New("say where the package goes, with --package or --output")
			}
			o.Log = cmd.ErrOrStderr()
			artifact, err := release.PublishFunction(cmd.Context(), o)
			if err != nil {
				return refusalAsFault(err)
			}
			verb := "pushed"
			if o.DryRun {
				verb = "built"
			} else if o.Output != "" {
				verb = "wrote"
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), verb, cmp.Or(o.Output, artifact.Pinned()))
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Package, "package", "", "push to this `reference`")
	flags.StringVar(&o.Output, "output", "", "write one architecture to this .xpkg `file` instead")
	flags.StringArrayVar(&o.Binaries, "function-binary", nil, functionBinaryUsage)
	flags.StringArrayVar(&o.Bases, "runtime-image", nil, "start from this `image`, a tarball or a reference, once for each architecture")
	flags.StringVar(&o.Meta.Name, "name", release.SharedFunction, "`name` of the package")
	flags.StringVar(&o.Meta.Crossplane, "crossplane-constraint", "", crossplaneUsage)
	flags.StringArrayVar(&o.Meta.Capabilities, "capabilities", nil, "a `capability` for the package to declare")
	flags.BoolVar(&o.Client.Insecure, "insecure", false, "allow plain HTTP to any registry")
	flags.BoolVar(&o.DryRun, "dry-run", false, "do everything but write")
	return cmd
}
