package rules

import (
	"context"
	"io"

	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

// Check runs every rule on the modules that the options name.
// An error means that some check could not be made; the report, unless it is nil, holds the
// findings of the others.
//
// Without Options.Worker, modules are evaluated in this process. An evaluation cannot be cancelled:
// one that passes a limit is reported and left running, so exit soon after a render/runaway finding.
func Check(ctx context.Context, options lint.Options) (*lint.Report, error) {
	return check.Run(ctx, all(), options)
}

// Serve is the program that Options.Worker names: it checks the modules that arrive on in, and
// answers on out. The process must exit when it returns.
func Serve(in io.Reader, out io.Writer) error { return check.Serve(all(), in, out) }

// List returns the modules that Check would check with the same options.
func List(ctx context.Context, options lint.Options) ([]lint.Entry, error) {
	return check.List(ctx, options)
}
