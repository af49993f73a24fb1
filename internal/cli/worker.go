package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

func workerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "worker",
		Short:  "Check the modules that the process which started this one sends",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   func(*cobra.Command, []string) error { return rules.Serve(os.Stdin, os.Stdout) },
	}
}

// checkInWorkers is rules.Check with this program as the worker.
func checkInWorkers(ctx context.Context, options lint.Options) (*lint.Report, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	options.Worker = []string{program, "worker"}
	return rules.Check(ctx, options)
}
