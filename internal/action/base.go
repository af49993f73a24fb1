package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cuegate/cuegate/internal/project/git"
)

const fetchTimeout = 10 * time.Minute

var errNoBase = errors.New("cannot fetch the base")

// findBase returns the commit to review the work tree against, fetching it if need be,
// or "" where there is nothing to review.
func (j *job) findBase(ctx context.Context) (string, error) {
	if j.hasNoChange() {
		return "", nil
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	repo, err := git.Open(j.in.paths[0])
	if err != nil && j.gh.EventName == "pull_request_target" {
		return "", fmt.Errorf("%w, so nothing shows that the checkout is the pull request's", err)
	} else if err != nil {
		j.note("The change was not reviewed: the files are in no git repository. For actions/checkout to make one, the machine needs git.")
		return "", nil
	}
	checkedOut, err := repo.Commit(ctx, "HEAD")
	if err != nil {
		return "", err
	}
	j.checked = checkedOut.Hash
	isMerge := len(checkedOut.Parents) == 2 && checkedOut.Parents[1] == j.event.head
	j.checkedMerge = isMerge && j.event.pull != 0
	if j.event.pull != 0 && !isMerge && checkedOut.Hash != j.event.head {
		if j.gh.EventName == "pull_request_target" {
			return "", fmt.Errorf("under pull_request_target the checkout is commit %s, not the pull request's %s, so the pull request would not be checked: "+
				"use the pull_request event, which needs no secret and works for forks too", checkedOut.Hash, j.event.head)
		}
		j.note("The checkout is commit %.12s, which is neither the pull request's head nor its merge commit.", checkedOut.Hash)
	}
	switch {
	case j.in.base == noBase:
		return "", nil
	case j.in.base != "" && strings.Trim(j.in.base, "0") == "": // github.event.before, on a new branch
		j.note("The base is all zeros, so no change was reviewed.")
		return "", nil
	case j.in.base == "" && j.event.pull == 0:
		return j.fetch(ctx, repo, j.event.base)
	case j.in.base == "" && isMerge:
		// The event's base may be older than the one that was merged.
		return j.fetch(ctx, repo, checkedOut.Parents[0])
	}
	return j.forkPoint(ctx, repo, cmp.Or(j.in.base, j.event.base))
}

// hasNoChange holds for an event such as a push or a schedule, unless the workflow names a base.
func (j *job) hasNoChange() bool { return j.in.base == "" && j.event.base == "" && j.event.pull == 0 }

// fetch returns rev's commit, from the clone if it has it.
func (j *job) fetch(ctx context.Context, repo *git.Repo, rev string) (string, error) {
	for _, name := range []string{rev, "origin/" + rev} {
		if hash, err := repo.Resolve(ctx, name); !errors.Is(err, git.ErrUnknownRevision) {
			return hash, err
		}
	}
	hash, err := repo.Fetch(ctx, strings.TrimPrefix(rev, "origin/"), j.gitLogin())
	if err != nil {
		return "", fmt.Errorf("%w %q, so the change was not reviewed (give actions/checkout `fetch-depth: 0`, or set `base: none`): %w", errNoBase, rev, err)
	}
	return hash, nil
}

// forkPoint returns the commit at which the checkout left rev. Against rev itself, whatever has
// been merged there since would look as if this change undid it.
func (j *job) forkPoint(ctx context.Context, repo *git.Repo, rev string) (string, error) {
	tip, err := j.fetch(ctx, repo, rev)
	if err != nil {
		return "", err
	}
	base, found, err := repo.MergeBase(ctx, tip)
	if err == nil && !found && repo.FetchHistory(ctx, tip, j.gitLogin()) == nil {
		base, found, err = repo.MergeBase(ctx, tip)
	}
	if err == nil && !found {
		j.note("The history shows no commit shared with %s, so the change was reviewed against its latest one.", rev)
	}
	return base, err
}

func (j *job) gitLogin() git.Login { return git.Login{URL: j.gh.ServerURL, Token: j.in.token} }

// acceptsBreaking reports whether the pull request carries the label for an intended break.
func (j *job) acceptsBreaking(ctx context.Context) bool {
	labels := j.event.labels
	if j.event.queued != 0 { // a merge group's event has no labels
		j.callAPI(ctx, "read the labels of the queued pull request", "pull-requests: read", func(ctx context.Context) error {
			pull, err := j.api.Pull(ctx, j.event.queued)
			labels = pull.Labels
			return err
		})
	}
	return slices.ContainsFunc(labels, func(label string) bool { return strings.EqualFold(label, j.in.breakingLabel) })
}
