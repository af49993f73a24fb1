package action

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/cuegate/cuegate/internal/action/github"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/lint"
)

// apiTimeout bounds one thing done through the API, with its pages, retries and waits.
const apiTimeout = 2 * time.Minute

// tellGitHub reports through the API. It tries each call, since the event does not tell what
// the token may do; a failure becomes a note and never changes the verdict.
func (j *job) tellGitHub(ctx context.Context, r *lint.Report, mayTouchModules bool) {
	if j.api == nil {
		j.note("There is no token, so the results are only in this job's log and summary.")
		return
	}
	if j.event.pull != 0 && (j.in.comment || j.in.suggestions) && !j.superseded(ctx) {
		if j.in.comment {
			// A pull request that has nothing to do with the modules is left in peace.
			nothingToSay := !mayTouchModules && !report.Failed(r, j.in.failOn)
			j.comment(ctx, report.Markdown(r, j.printOptions(github.MaxCommentBytes)), nothingToSay)
		}
		if j.in.suggestions {
			j.callAPI(ctx, "suggest fixes", "pull-requests: write", func(ctx context.Context) error {
				return j.api.Suggest(ctx, j.event.pull, j.event.head, r)
			})
		}
	}
	if j.in.checkRun {
		run := github.CheckRun{
			Name: j.title() + " findings", Commit: j.event.head, Failed: report.Failed(r, j.in.failOn), Findings: cmp.Or(j.annotated, r).Findings,
			Title: report.Counts(r), Summary: report.Markdown(r, j.printOptions(github.MaxCheckSummaryBytes)),
		}
		j.callAPI(ctx, "create the check run", "checks: write", func(ctx context.Context) error { return j.api.CheckRun(ctx, run) })
	}
}

// superseded reports whether the pull request has a newer commit, whose run must have the last word.
func (j *job) superseded(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	pull, err := j.api.Pull(ctx, j.event.pull)
	if err != nil || pull.Head == "" || pull.Head == j.event.head {
		return false // a failure will show in the calls that follow
	}
	j.note("The pull request has moved on to commit %.12s, so its comment was left to that commit's run.", pull.Head)
	return true
}

func (j *job) comment(ctx context.Context, markdown string, onlyUpdate bool) {
	j.callAPI(ctx, "comment on the pull request", "pull-requests: write", func(ctx context.Context) error {
		return j.api.Comment(ctx, github.Comment{Pull: j.event.pull, Instance: j.instance(), Body: markdown, OnlyUpdate: onlyUpdate})
	})
}

// callAPI does something that the verdict can do without, and notes a failure.
func (j *job) callAPI(ctx context.Context, purpose, permission string, call func(context.Context) error) {
	if j.api == nil {
		j.note("Could not %s: there is no token.", purpose)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	switch err := call(ctx); {
	case errors.Is(err, github.ErrForbidden) && j.event.pull != 0:
		j.note("Could not %s: the job needs the permission %q, which a pull request from a fork does not get.", purpose, permission)
	case errors.Is(err, github.ErrForbidden):
		j.note("Could not %s: the job needs the permission %q.", purpose, permission)
	case err != nil:
		j.note("Could not %s: %v.", purpose, err)
	}
}
