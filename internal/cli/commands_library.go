package cli

import "github.com/spf13/cobra"

func libraryCommands() []*cobra.Command { return []*cobra.Command{libCommand()} }
