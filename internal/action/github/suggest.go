package github

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	rest "github.com/google/go-github/v62/github"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/lint"
)

// maxSuggestions bounds one review, well within the limit of 80 creations a minute.
// The next run offers the rest.
const maxSuggestions = 30

const reviewBody = "cuegate can fix these automatically. Commit the suggestions here, or run `cuegate check --fix`."

// Suggest offers the report's fixes as one review of the pull request's head commit. It leaves
// out those that were ever offered, and those outside the diff, which would fail the whole review.
func (c *Client) Suggest(ctx context.Context, pull int, head string, r *lint.Report) error {
	if !slices.ContainsFunc(r.Findings, func(f lint.Finding) bool { return f.Fix != nil }) {
		return nil
	}
	return c.retrying(ctx, func() error {
		patches, err := c.patches(ctx, pull)
		if err != nil {
			return err
		}
		comments, err := suggestions(r, patches)
		if err != nil || len(comments) == 0 {
			return err
		}
		offered, err := c.offered(ctx, pull)
		if err != nil {
			return err
		}
		comments = slices.DeleteFunc(comments, func(comment *rest.DraftReviewComment) bool { return offered[firstLine(comment.GetBody())] })
		if len(comments) == 0 {
			return nil
		}
		_, _, err = c.api.PullRequests.CreateReview(ctx, c.owner, c.repo, pull, &rest.PullRequestReviewRequest{
			CommitID: &head, Event: new("COMMENT"), Body: new(reviewBody), Comments: comments[:min(len(comments), maxSuggestions)],
		})
		return err
	})
}

// patches returns each changed file's patch. GitHub gives none for a very large one.
func (c *Client) patches(ctx context.Context, pull int) (map[string]string, error) {
	patches := map[string]string{}
	for file, err := range pages(func(page rest.ListOptions) ([]*rest.CommitFile, *rest.Response, error) {
		return c.api.PullRequests.ListFiles(ctx, c.owner, c.repo, pull, &page)
	}) {
		if err != nil {
			return nil, err
		}
		patches[file.GetFilename()] = file.GetPatch()
	}
	return patches, nil
}

// offered returns the first line of every review comment, which in ours is the marker.
func (c *Client) offered(ctx context.Context, pull int) (map[string]bool, error) {
	offered := map[string]bool{}
	for comment, err := range pages(func(page rest.ListOptions) ([]*rest.PullRequestComment, *rest.Response, error) {
		return c.api.PullRequests.ListComments(ctx, c.owner, c.repo, pull, &rest.PullRequestListCommentsOptions{ListOptions: page})
	}) {
		if err != nil {
			return nil, err
		}
		offered[firstLine(comment.GetBody())] = true
	}
	return offered, nil
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line)
}

func suggestions(r *lint.Report, patches map[string]string) ([]*rest.DraftReviewComment, error) {
	type repair struct {
		file string
		fix  lint.Fix
	}
	var comments []*rest.DraftReviewComment
	seen, alike := map[repair]bool{}, map[string]int{}
	for _, f := range report.GravestFirst(r.Findings) {
		if f.Fix == nil || patches[f.File] == "" || seen[repair{f.File, *f.Fix}] {
			continue
		}
		seen[repair{f.File, *f.Fix}] = true
		text, err := source.ReadText(filepath.Join(r.Root, filepath.FromSlash(f.File)))
		if err != nil {
			return nil, err
		}
		lines := strings.Split(string(text), "\n")
		first, ok := diffLine(patches[f.File], lines, f.Fix.Line, f.Fix.EndLine)
		if !ok {
			continue
		}
		// A fix is known by its text, since later pushes move its lines.
		change := marker("fix", f.File, lines[f.Fix.Line-1:f.Fix.EndLine], f.Fix.Text)
		alike[change]++
		body := fmt.Sprintf("%s\n%s (%s)\n\n%s", marker("fix", change, alike[change]),
			"**"+string(f.Severity)+":** "+report.Prose(f.Message), report.Prose(f.Rule), report.Fenced("suggestion", f.Fix.Text))
		if len(body) > MaxCommentBytes {
			continue
		}
		comment := &rest.DraftReviewComment{Path: &f.File, Body: &body, Side: new("RIGHT"), Line: new(first + f.Fix.EndLine - f.Fix.Line)}
		if f.Fix.EndLine > f.Fix.Line {
			comment.StartSide, comment.StartLine = comment.Side, &first
		}
		comments = append(comments, comment)
	}
	return comments, nil
}
