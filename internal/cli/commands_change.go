package cli

import "github.com/spf13/cobra"

func changeCommands() []*cobra.Command { return nil }
