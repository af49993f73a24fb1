package cli

import "github.com/spf13/cobra"

func crdsCommands() []*cobra.Command { return nil }
