package cli

import (
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
)

func changeCommands() []*cobra.Command { return []*cobra.Command{diffCommand(), listCommand()} }

// mustHaveExisted is mustExist for a run with a base, which knows whether a folder was deleted.
func mustHaveExisted(paths []string) error {
	return mustExist(slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return filepath.Ext(path) == "" }))
}
