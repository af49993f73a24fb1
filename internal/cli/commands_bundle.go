package cli

import "github.com/spf13/cobra"

func bundleCommands() []*cobra.Command { return []*cobra.Command{convertCommand()} }
