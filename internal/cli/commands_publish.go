package cli

import "github.com/spf13/cobra"

func publishCommands() []*cobra.Command {
	return []*cobra.Command{publishCommand(), publishFunctionCommand(), verifyCommand(), actionCommand()}
}
