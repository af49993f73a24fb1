package cli

import "github.com/spf13/cobra"

func componentCommands() []*cobra.Command { return []*cobra.Command{contractCommand()} }
