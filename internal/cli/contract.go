package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/registry/imagecontract"
	"github.com/cuegate/cuegate/internal/registry/oci"
)

func contractCommand() *cobra.Command {
	var options oci.Options
	cmd := &cobra.Command{
		Use:   "contract",
		Short: "Attach a component contract to an image, or read one",
		Long:  "A component contract says which CRDs, Secrets, ConfigMaps, variables and flags an image needs in order to start.",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.PersistentFlags().BoolVar(&options.Insecure, "insecure", false, "allow plain HTTP to any registry")
	cacheFlag(cmd.PersistentFlags(), &options.CacheDir)
	cmd.AddCommand(contractPushCommand(&options), contractPullCommand(&options))
	return cmd
}

func contractPushCommand(options *oci.Options) *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use:   "push [-f FILE] IMAGE",
		Short: "Attach a contract to an image that is in a registry",
		Long: "Attach a contract to an image as an OCI referrer, which leaves the image and its digest as they are.\n" +
			"A file that could not be read back is rejected. The newest contract of an image counts.",
		Example: "  cuegate contract push -f " + imagecontract.FileName + " registry.example/platform/operator:v1.2.3",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			client := oci.New(*options)
			image, err := client.Reference(args[0])
			if err != nil {
				return err
			}
			artifact, err := imagecontract.Push(cmd.Context(), client, image, file)
			if err != nil {
				return malformedAsFault(err)
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "attached %s to %s\n%s\n", file, args[0], artifact)
			return err
		},
	}
	cmd.Flags().StringVarP(&file, "file", "f", imagecontract.FileName, "the contract's `file`")
	return cmd
}

func contractPullCommand(options *oci.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pull IMAGE",
		Short: "Print the contract that is attached to an image",
		Long: "Print an image's contract. The registry is always asked, and its answer replaces the cached one.\n" +
			"An image with no contract gives exit code 1.",
		Example: "  cuegate contract pull registry.example/platform/operator:v1.2.3",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			client := oci.New(*options)
			image, err := client.Reference(args[0])
			if err != nil {
				return err
			}
			pull := imagecontract.Pull
			if options.Offline {
				pull = imagecontract.Cached
			}
			data, err := pull(cmd.Context(), client, image)
			if err != nil {
				return malformedAsFault(err)
			}
			if len(data) == 0 {
				return fault{fmt.Errorf("no contract is attached to %s", args[0])}
			}
			_, err = cmd.OutOrStdout().Write(data)
			return err
		},
	}
	cmd.Flags().BoolVar(&options.Offline, "offline", false, "do not contact the registry; print the cached contract")
	return cmd
}

func malformedAsFault(err error) error {
	if _, inFile := errors.AsType[*source.Error](err); inFile || errors.Is(err, imagecontract.ErrMalformed) {
		return fault{err}
	}
	return err
}
