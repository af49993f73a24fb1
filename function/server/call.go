package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/function/internal/catalogue"
	"github.com/cuegate/cuegate/internal/worker"
)

// outcome is how a call ended, as metrics and logs name it.
type outcome string

const (
	rendered    outcome = "rendered"
	badInput    outcome = "bad_input"
	unavailable outcome = "unavailable"
	mismatch    outcome = "digest_mismatch"
	failed      outcome = "failed"
	tooLarge    outcome = "too_large"
	timedOut    outcome = "timeout"
	outOfMemory outcome = "out_of_memory"
	crashed     outcome = "crashed"
	cancelled   outcome = "cancelled"
	refused     outcome = "refused"
)

// runner answers calls.
type runner struct {
	catalogue       *catalogue.Catalogue
	pool            *worker.Pool
	backlog         *backlog
	metrics         *metrics
	log             *slog.Logger
	maxResponseSize int
}

// call is one call under way.
type call struct {
	input     function.Input
	selection catalogue.Selection
	response  []byte
}

func (r *runner) run(ctx context.Context, request []byte) ([]byte, error) {
	began := time.Now()
	var c call
	ended, err := r.render(ctx, &c, request)
	if err != nil && ctx.Err() != nil {
		ended = cancelled
	}
	took := time.Since(began)
	r.metrics.observe(c.selection.Root.Version.Path(), ended, took)

	// A render's error goes to the composite's owner alone: it may quote the spec.
	level := slog.LevelWarn
	if ended == rendered {
		level = slog.LevelDebug
	}
	if r.log.Enabled(ctx, level) {
		attributes := []any{"module", c.input.Module, "outcome", ended, "duration", took.String()}
		if err != nil && ended != failed {
			attributes = append(attributes, "error", err)
		}
		r.log.Log(ctx, level, "call", attributes...)
	}

	switch ended {
	case rendered:
		return withWarnings(c.response, c.selection.Warnings)
	case cancelled:
		return nil, status.FromContextError(ctx.Err()).Err()
	case refused:
		return nil, status.Error(codes.ResourceExhausted, err.Error())
	case badInput:
		return fatal(request, fmt.Errorf("cannot read the step's input: %w", err))
	}
	return fatal(request, fmt.Errorf("cannot render CUE module %q: %w", c.input.Module, err))
}

func (r *runner) render(ctx context.Context, c *call, request []byte) (outcome, error) {
	var err error
	if c.input, err = readInput(request); err != nil {
		return badInput, err
	}
	ctx, leave := r.backlog.enter(ctx, c.input.Module, len(request))
	defer leave()
	ended, err := r.renderInput(ctx, c, request)
	if err != nil && errors.Is(context.Cause(ctx), errBacklogFull) {
		return refused, errBacklogFull
	}
	return ended, err
}

func (r *runner) renderInput(ctx context.Context, c *call, request []byte) (outcome, error) {
	var err error
	c.selection, err = r.catalogue.Select(ctx, c.input)
	if errors.Is(err, catalogue.ErrMismatch) {
		return mismatch, err
	} else if err != nil {
		return unavailable, err
	}

	source := func(ctx context.Context) (*worker.Source, error) { return r.catalogue.Source(ctx, c.selection) }
	reply, err := r.pool.Do(ctx, worker.Job{Key: c.selection.Key(), Source: source, Request: request})
	switch {
	case errors.Is(err, worker.ErrSource):
		return unavailable, err
	case errors.Is(err, worker.ErrTimeout):
		return timedOut, err
	case errors.Is(err, worker.ErrMemory):
		return outOfMemory, err
	case err != nil:
		return crashed, err
	case reply.Failure != "":
		return failed, errors.New(reply.Failure)
	}

	c.response = reply.Response
	const mib = 1 << 20
	switch size, limit := len(c.response), r.maxResponseSize; {
	case size > limit:
		return tooLarge, fmt.Errorf("the response is %.1f MiB, and Crossplane takes at most %d MiB; split the XR", float64(size)/mib, limit/mib)
	case size > limit/5*4:
		c.selection.Warnings = append(c.selection.Warnings,
			fmt.Sprintf("the response is %.1f MiB, close to the %d MiB that Crossplane takes", float64(size)/mib, limit/mib))
	}
	return rendered, nil
}
