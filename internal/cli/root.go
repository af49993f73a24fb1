// Package cli is cuegate's command line: flags, calls and printing.
package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"github.com/cuegate/cuegate/function/server"
	_ "github.com/cuegate/cuegate/internal/cli/ballast" // sets up the heap
	"github.com/cuegate/cuegate/internal/cli/envflag"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/internal/version"
)

const (
	exitFindings    = 1
	exitCannotRun   = 2
	exitInterrupted = 130
)

// errFindings ends a command with exit code 1, once it has printed why.
var errFindings = errors.New("there are findings")

// fault is an error in what was checked, not in running the check. It is printed, and gives exit code 1.
type fault struct{ error }

func (f fault) Unwrap() error { return f.error }

// Main runs the process's command line, and exits.
func Main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	// Kubernetes' validators log, and may quote an object.
	klog.SetSlogLogger(slog.New(slog.DiscardHandler))
	root := newRoot()
	root.SetArgs(args)
	ctx := context.Background()
	// The function drains its calls on a signal.
	if firstArg(args) != "function" {
		ctx = interruptible(ctx)
	}
	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return exitInterrupted
	case errors.Is(err, errFindings):
		return exitFindings
	}
	fmt.Fprintln(os.Stderr, "cuegate:", report.PlainLines(err.Error(), "  "))
	if _, ok := errors.AsType[fault](err); ok {
		return exitFindings
	}
	return exitCannotRun
}

// interruptible gives a command a moment to clean up after Ctrl-C. An evaluation never notices.
func interruptible(ctx context.Context) context.Context {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		stop()
		time.Sleep(300 * time.Millisecond)
		os.Exit(exitInterrupted)
	})
	return ctx
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "cuegate",
		Short: "Check Crossplane Compositions, XRDs and CUE modules before you merge",
		Long: "cuegate finds what a cluster would reject or delete, offline and before you merge.\nIt checks XRDs and Compositions in YAML, APIs written as CUE modules, and ServiceBundles. Start with `cuegate check`.\n\n" +
			"Exit codes: 0, no error was found; 1, at least one was; 2, the command could not run.\n" +
			"Every flag can also be set as CUEGATE_NAME or CUEFN_NAME.",
		Version:           version.String(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return envflag.Apply(cmd.Flags()) },
	}
	root.SetVersionTemplate("cuegate {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Check:", []*cobra.Command{checkCommand(), testCommand(), diffCommand(), compareCommand(), validateCommand(), listCommand(), rulesCommand(), actionCommand()}},
		{"Write:", []*cobra.Command{initCommand(), libCommand(), renderCommand(), generateCommand(), crdsCommand(), convertCommand()}},
		{"Release and run:", []*cobra.Command{publishCommand(), publishFunctionCommand(), verifyCommand(), contractCommand(), server.Command()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(workerCommand())
	return root
}
