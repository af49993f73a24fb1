package check

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cuegate/cuegate/internal/crossplane/fnclient"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/review"
)

// jobKind says what a job works out.
type jobKind int

const (
	// checkJob takes one module through every stage.
	checkJob jobKind = iota
	// namesJob loads a module whose #API does not spell its names out.
	namesJob
	// removedJob reports the modules that only the base has.
	removedJob
)

// setting is what all jobs of a run have in common. Like a job, it is plain data.
type setting struct {
	Root    string
	Options lint.Options
	// Index is nil until it is made, and where no rule needs it.
	Index simulate.Index
	// Base is nil where no change is reviewed.
	Base *review.Snapshot
}

// job is a piece of work that evaluates the user's code, and so may have to be killed.
type job struct {
	Kind   jobKind
	Target discover.Target
	// Kubernetes is the version whose rules apply. A process can only ever apply one.
	Kubernetes string
	// Pairs, for a removedJob, says what each checked module was in the base.
	Pairs []review.Pair

	// The rest is set when a job is tried again.

	// Runaways are the evaluations that ended the attempts before.
	Runaways []watchdog.Runaway
	// Trace announces each evaluation, and makes one at a time, to find the one that kills the process.
	Trace bool
}

// outcome is what came of a job. It holds no secret value.
type outcome struct {
	Modules  []lint.ModuleReport
	Findings []lint.Finding
	Errors   []jobError
	Names    discover.Names
	Pairs    []review.Pair

	// Record and Questions are all that the outcome depends on, beside the job itself.
	Record    source.Record
	Questions []simulate.Question
	// Runaways is set, and nothing else, where the job had to be given up.
	Runaways []watchdog.Runaway
}

// jobError is an error that can cross to another process.
type jobError struct {
	Text string
	// Kinds holds the indexes of those of errorKinds that it is.
	Kinds []int
}

// errorKinds are the errors that callers tell apart.
var errorKinds = []error{lint.ErrConfiguration, oci.ErrDenied, oci.ErrUnreachable}

// newJobError returns an error that says text, and is of the same kinds as err.
func newJobError(text string, err error) jobError {
	plain := jobError{Text: text}
	for i, kind := range errorKinds {
		if errors.Is(err, kind) {
			plain.Kinds = append(plain.Kinds, i)
		}
	}
	return plain
}

func (e jobError) Error() string { return e.Text }

func (e jobError) Is(target error) bool {
	return slices.Contains(e.Kinds, slices.Index(errorKinds, target))
}

func (o *outcome) add(r result) {
	o.Modules = append(o.Modules, r.summary)
	o.Findings = append(o.Findings, r.findings...)
	for _, err := range r.errs {
		o.Errors = append(o.Errors, newJobError(err.Error(), err))
	}
}

// execution does jobs in this process.
type execution struct {
	rules Set
	// baseline is the heap that the process used before its first job.
	baseline uint64
	// trace is told of each evaluation of a job that asks for it.
	trace func(watchdog.Evaluation)
	// call reaches the run's real functions.
	call fnclient.Caller
}

// do returns once the job is done, or has passed a limit. In that case its evaluation is still
// running, and only the end of the process stops it.
func (e execution) do(ctx context.Context, s *setting, j job) outcome {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	dog := &watchdog.Dog{Known: j.Runaways}
	if j.Trace {
		dog.Trace = e.trace
	}
	done := make(chan outcome, 2)
	go func() { done <- e.newChecker(ctx, s, j, dog).do(j) }()
	go func() {
		limits := watchdog.Limits{
			Time:     cmp.Or(s.Options.Timeout, watchdog.Default.Time),
			Memory:   cmp.Or(s.Options.MaxMemory, watchdog.Default.Memory),
			Baseline: e.baseline,
		}
		done <- outcome{Runaways: dog.Await(ctx, limits)}
	}()
	return <-done
}

// checker does one job. It shares nothing with other jobs, so it reads all that it depends on.
type checker struct {
	Set
	run *simulate.Run
	// base is nil where no change is reviewed.
	base     *review.Base
	runaways []watchdog.Runaway
}

func (e execution) newChecker(ctx context.Context, s *setting, j job, dog *watchdog.Dog) *checker {
	options := s.Options
	if searchRanAway(j.Runaways, j.Target.Dir) {
		options.Search = lint.SearchNone
	}
	if j.Kind != checkJob {
		options.Kubernetes = j.Kubernetes
	}
	c := &checker{Set: e.rules.forOptions(options), run: simulate.NewRun(ctx, s.Root, options, dog), runaways: j.Runaways}
	c.run.CallFunctionsWith(e.call)
	if s.Index != nil {
		c.run.UseIndex(s.Index)
	}
	if s.Base != nil && j.Kind != namesJob {
		c.base = s.Base.Resume(c.run, j.Kubernetes, j.Runaways)
		if images, decides := c.base.AllowedFunctions(j.Target.Dir); decides {
			c.run.AllowFunctionsOfBase(images)
		}
	}
	return c
}

func (c *checker) do(j job) outcome {
	var o outcome
	switch j.Kind {
	case namesJob:
		o.Names = c.run.NamesOf(j.Target)
	case removedJob:
		for _, r := range c.removed(j.Pairs) {
			o.add(r)
		}
	case checkJob:
		o.add(c.checkModule(j.Target))
		if c.base != nil {
			o.Pairs = c.base.Pairs()
		}
	}
	o.Questions = c.run.Questions()
	return o
}
