package cli

import (
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/lint"
)

func changeCommands() []*cobra.Command { return []*cobra.Command{diffCommand(), listCommand()} }

// mustHaveExisted is mustExist, but leaves a folder to the base, which knows whether it was deleted.
func mustHaveExisted(options lint.Options) error {
	return mustExist(slices.DeleteFunc(slices.Clone(options.Paths), func(path string) bool { return options.Base != "" && filepath.Ext(path) == "" }))
}
