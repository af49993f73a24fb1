package cli

import "github.com/spf13/cobra"

func publishCommands() []*cobra.Command { return nil }
