// Package action is the GitHub Action: it reads the event and the inputs from the environment,
// has the modules checked, and reports in every way that the job's token allows.
package action

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/sethvargo/go-githubactions"

	"github.com/cuegate/cuegate/internal/action/github"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/publish/release"
)

// Tools is the rest of cuegate, as the Action needs it.
type Tools struct {
	// Check may return both a report and an error: the findings of the checks that could be made.
	Check func(context.Context, lint.Options) (*lint.Report, error)
	// Publish is release.Run, behind the same check.
	Publish func(context.Context, release.Options) (*release.Outcome, error)
	// Version and Rules go into the SARIF.
	Version string
	Rules   []report.Rule
}

// job is one run of the Action.
type job struct {
	tools  Tools
	log    io.Writer
	runner *githubactions.Action
	gh     *githubactions.GitHubContext
	in     inputs
	event  event
	// checked is the commit in the work tree.
	checked string
	// checkedMerge is set where that is the merge commit of a pull request.
	checkedMerge bool
	// annotated is the report with the lines that annotations need, once there is one.
	annotated *lint.Report
	// api is nil without a token.
	api   *github.Client
	notes []string
	// incomplete is set once some check could not be made.
	incomplete bool
	// dir holds the files for later steps, once there is one.
	dir string
}

// Run runs the Action, with its log and workflow commands going to log. It reports whether the
// findings fail the job. An error means that there is no verdict; it has been shown already.
func Run(ctx context.Context, log io.Writer, getenv func(string) string, tools Tools) (failed bool, err error) {
	j := &job{tools: tools, log: log, runner: githubactions.New(githubactions.WithWriter(log), githubactions.WithGetenv(getenv))}
	if getenv("GITHUB_EVENT_NAME") == "" {
		return false, errors.New("this command is for GitHub Actions, and GITHUB_EVENT_NAME is not set; elsewhere use `cuegate check`")
	}
	if err = j.prepare(); err == nil {
		failed, err = j.run(ctx)
	}
	if err != nil {
		j.couldNotRun(ctx, err)
		return false, errors.New("the Action could not finish")
	}
	return failed, nil
}

func (j *job) prepare() (err error) {
	if j.gh, err = j.runner.Context(); err != nil {
		return fmt.Errorf("cannot read the job's context: %w", err)
	}
	if j.event, err = readEvent(j.gh.EventName, j.gh.EventPath, j.gh.SHA); err != nil {
		return err
	}
	j.checked = j.gh.SHA
	if j.in, err = readInputs(j.runner); err != nil {
		return err
	}
	if j.in.token != "" {
		j.api, err = github.NewClient(j.gh.APIURL, j.gh.Repository, j.in.token)
	}
	return err
}

func (j *job) run(ctx context.Context) (failed bool, err error) {
	if tag := j.tagToPublish(); tag != "" {
		return j.publish(ctx, tag)
	}
	base, baseErr := j.findBase(ctx)
	if baseErr != nil && !errors.Is(baseErr, errNoBase) {
		return false, baseErr
	}
	if base != "" {
		fmt.Fprintf(j.log, "Reviewing the change against commit %s.\n", base)
	}
	if j.in.failOn.OnlyNew() && j.hasNoChange() {
		j.in.failOn = report.Never
		j.note("This run has no change to review, so no finding is new, and none fails it.")
	}
	r, err := j.tools.Check(ctx, lint.Options{
		Paths: j.in.paths, Base: base, Changed: j.in.changed && base != "", AcceptBreaking: j.acceptsBreaking(ctx), Live: j.in.live,
		Logins: j.logins(), Unreviewed: j.event.pull != 0 && base == "",
	})
	incomplete := errors.Join(baseErr, err)
	if r == nil {
		return false, incomplete
	}
	j.incomplete = incomplete != nil
	j.annotated = j.onHead(ctx, r)
	if err := report.Write(j.log, "github", j.annotated, j.printOptions(0)); err != nil {
		return false, err
	}
	// A failure stands though some check could not be made, but a pass does not.
	failed = report.Failed(r, j.in.failOn)
	if j.incomplete {
		if !failed {
			return false, incomplete
		}
		j.note("Not everything was checked: %v.", incomplete)
	}
	return failed, j.announce(ctx, r, base)
}

// announce gives the report to later steps, to GitHub's API and to the job summary.
func (j *job) announce(ctx context.Context, r *lint.Report, base string) error {
	changed, err := changedModules(ctx, r, base, j.in.changed)
	if err != nil {
		return err
	}
	if err := j.writeResults(r, changed); err != nil {
		return err
	}
	j.tellGitHub(ctx, r, base == "" || len(changed) > 0)
	// The summary has room for what the comment folds.
	options := j.printOptions(report.MaxSummaryBytes - summaryReserve)
	options.Unfolded = true
	j.summarize(report.Markdown(r, options))
	return nil
}

// summaryReserve is the room in the job summary for what follows the report.
const summaryReserve = 128 << 10

// couldNotRun shows the cause wherever a verdict would have been, so that no old pass stands.
func (j *job) couldNotRun(ctx context.Context, cause error) {
	markdown := j.showError("could not finish", cause)
	if j.api != nil && j.event.pull != 0 && j.in.comment && !j.superseded(ctx) {
		j.comment(ctx, markdown, true)
	}
	_ = j.setOutputs(map[string]string{"result": "error"}) // the job fails either way
}

// showError puts an error into an annotation and the job summary, and returns it as Markdown.
func (j *job) showError(headline string, cause error) string {
	text := report.PlainLines(report.Clip(cause.Error(), 4000), "")
	// The log gets it too, in case findings have used up the annotations.
	fmt.Fprintln(j.log, text)
	j.runner.WithFieldsMap(map[string]string{"title": "cuegate " + headline}).Errorf("%s", text)
	markdown := fmt.Sprintf("## ❌ %s %s\n\n%s", report.Prose(j.title()), headline, report.Fenced("text", text+"\n"))
	j.summarize(markdown)
	return markdown
}

// note says, in the log and under the verdict, what was not done or is in doubt.
func (j *job) note(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	j.notes = append(j.notes, text)
	fmt.Fprintln(j.log, report.Plain("Note: "+text))
}

func (j *job) summarize(markdown string) {
	if err := appendTo(j.runner.Getenv("GITHUB_STEP_SUMMARY"), markdown+"\n"); err != nil {
		j.note("The job summary could not be written: %v.", err)
	}
}

// appendTo adds text to one of the runner's files, if the runner has named it.
// The library's own methods for these panic on failure.
func appendTo(path, text string) error {
	if path == "" {
		return nil
	}
	f, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}

// title names this use of the Action for people.
func (j *job) title() string {
	what := j.in.name
	if paths := strings.Join(j.in.paths, ", "); what == "" && paths != "." {
		what = report.Clip(paths, 100)
	}
	if what == "" {
		return "cuegate"
	}
	return "cuegate (" + what + ")"
}

// instance tells this use of the Action from the others on one pull request.
func (j *job) instance() string {
	if j.in.name != "" {
		return j.in.name
	}
	return strings.Join(append([]string{j.gh.Workflow, j.gh.Job, j.in.matrix}, j.in.paths...), "\x00")
}

func (j *job) printOptions(maxBytes int) report.Options {
	options := report.Options{
		FailOn: j.in.failOn, Incomplete: j.incomplete, Version: j.tools.Version, Rules: j.tools.Rules,
		Title: j.title(), Notes: j.notes, MaxBytes: maxBytes,
	}
	// Lines are those of the commit that was checked, which for a pull request is its merge.
	if j.checked != "" && j.gh.Repository != "" {
		options.BlobURL = fmt.Sprintf("%s/%s/blob/%s", j.gh.ServerURL, j.gh.Repository, j.checked)
	}
	return options
}
