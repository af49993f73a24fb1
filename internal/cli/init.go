package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/scaffold"
)

func initCommand() *cobra.Command {
	var options scaffold.Options
	var from fromFlags
	cmd := &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Add the GitHub workflow and pre-commit hook, and start a CUE module",
		Long: "Write a working module into the folder, with a fixture and the library. The workflow and the pre-commit hook\n" +
			"go to the repository's root, unless it has them. The hook is added to a pre-commit file that exists; no other file is changed.\n" +
			"Below the root of a CUE module that is no API itself, the new API joins that module; --shared starts one in the current folder.\n" +
			"In a folder that holds Compositions or XRDs, only the workflow and the hook are written, unless a flag asks for a module.",
		Example: "  cuegate init\n  cuegate init apis/queue --shared --group platform.acme.com\n  cuegate init apis/bucket --from bucket/definition.yaml\n  cuegate init apis/redis --from services/redis/servicebundle.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := cmp.Or(firstArg(args), ".")
			result, err := initialize(cmd, dir, &from, options)
			printWritten(cmd, result.Written)
			for _, note := range result.Notes {
				fmt.Fprint(cmd.ErrOrStderr(), "warning: ", note)
			}
			if err == nil {
				err = from.finish(cmd, dir)
			}
			if err == nil {
				fmt.Fprintln(cmd.ErrOrStderr(), "next:", from.next(dir))
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Kind, "kind", "App", "the XR's kind, which in a shared module defaults to the folder's name; with --from, which of a file's XRDs to take")
	flags.StringVar(&options.Group, "group", "platform.example.com", "the XR's API group")
	flags.StringVar(&options.Module, "module", "", "the CUE module's `path` (default GROUP/KIND@v0, in lower case)")
	flags.Bool("shared", false, "put cue.mod and the library into the current folder, for all APIs below it to share")
	from.bind(cmd)
	return cmd
}

func initialize(cmd *cobra.Command, dir string, from *fromFlags, options scaffold.Options) (scaffold.Result, error) {
	wantsModule := slices.ContainsFunc([]string{"kind", "group", "module", "from", "composition", "no-stdlib", "shared"}, cmd.Flags().Changed)
	if !wantsModule && holdsCompositions(dir) {
		fmt.Fprintln(cmd.ErrOrStderr(), "this folder has Compositions or XRDs, so it needs no module; for one, name a new folder or pass --kind")
		return scaffold.SetUp(dir)
	}
	root, err := sharedRoot(cmd, dir)
	if err != nil {
		return scaffold.Result{}, err
	}
	if root != "" {
		options.Module = cmp.Or(options.Module, options.Group)
		if !cmd.Flags().Changed("kind") {
			options.Kind = cmp.Or(scaffold.KindOf(dir), options.Kind)
		}
	}
	files, err := from.files(cmd, options)
	if err != nil {
		return scaffold.Result{}, err
	}
	return scaffold.Write(root, dir, files)
}

// sharedRoot returns the root of the CUE module that the new API shares with others, or "" if it gets its own.
func sharedRoot(cmd *cobra.Command, dir string) (string, error) {
	dir, err := discover.Abs(dir)
	if err != nil {
		return "", err
	}
	root := scaffold.SharedRoot(dir)
	switch shared, _ := cmd.Flags().GetBool("shared"); {
	case !shared && cmd.Flags().Changed("module"):
		return "", nil
	case !shared || root != "":
		return root, nil
	}
	if root, err = discover.Abs("."); err != nil {
		return "", err
	}
	if root == dir || !source.Within(dir, root) {
		return "", errors.New("--shared needs a folder below the current one, as in `cuegate init apis/web --shared`")
	}
	if above := discover.ModuleRoot(dir); source.Within(above, root) {
		return "", fmt.Errorf("the module in %s holds an API at or above %s, so it cannot be shared: move that API into a folder beside it", shortPath(above), shortPath(dir))
	}
	return root, nil
}

func holdsCompositions(dir string) bool {
	dir, err := discover.Abs(dir)
	return err == nil && source.Exists(dir) && len(discover.Compositions(dir)) > 0
}
