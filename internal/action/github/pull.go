package github

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	rest "github.com/google/go-github/v62/github"
)

// MaxCommentBytes is the most that Comment takes: GitHub's 65,536 characters, less our marker.
const MaxCommentBytes = 65000

// Pull is a pull request as it is now, which an event's payload may not be.
type Pull struct {
	Head   string
	Labels []string
}

// Pull reads a pull request.
func (c *Client) Pull(ctx context.Context, number int) (Pull, error) {
	var found *rest.PullRequest
	err := c.retrying(ctx, func() (err error) {
		found, _, err = c.api.PullRequests.Get(ctx, c.owner, c.repo, number)
		return err
	})
	if err != nil {
		return Pull{}, err
	}
	pull := Pull{Head: found.GetHead().GetSHA()}
	for _, label := range found.Labels {
		pull.Labels = append(pull.Labels, label.GetName())
	}
	return pull, nil
}

// Comment is the one comment that an instance of the Action keeps on a pull request.
type Comment struct {
	Pull int
	// Instance tells this comment from those of the Action's other uses.
	Instance string
	Body     string
	// OnlyUpdate leaves a pull request that has no such comment without one.
	OnlyUpdate bool
}

// Comment creates the comment, or replaces its text.
func (c *Client) Comment(ctx context.Context, comment Comment) error {
	mark := marker("comment", comment.Instance)
	wanted := &rest.IssueComment{Body: new(mark + "\n" + comment.Body)}
	return c.retrying(ctx, func() error {
		existing, err := c.findComment(ctx, comment.Pull, mark)
		switch {
		case err != nil:
		case existing == nil && !comment.OnlyUpdate:
			_, _, err = c.api.Issues.CreateComment(ctx, c.owner, c.repo, comment.Pull, wanted)
		case existing != nil && strings.TrimSpace(existing.GetBody()) != strings.TrimSpace(wanted.GetBody()):
			_, _, err = c.api.Issues.EditComment(ctx, c.owner, c.repo, existing.GetID(), wanted)
		}
		return err
	})
}

func (c *Client) findComment(ctx context.Context, pull int, mark string) (*rest.IssueComment, error) {
	for comment, err := range pages(func(page rest.ListOptions) ([]*rest.IssueComment, *rest.Response, error) {
		return c.api.Issues.ListComments(ctx, c.owner, c.repo, pull, &rest.IssueListCommentsOptions{ListOptions: page})
	}) {
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(comment.GetBody(), mark) && !c.isAnotherPerson(ctx, comment.GetUser()) {
			return comment, nil
		}
	}
	return nil, nil
}

// isAnotherPerson keeps us from rewriting a comment that someone copied our marker into. A job's
// token cannot ask who it is, but then it writes as a bot; a personal token can.
func (c *Client) isAnotherPerson(ctx context.Context, author *rest.User) bool {
	if author.GetType() != "User" {
		return false
	}
	self, _, err := c.api.Users.Get(ctx, "")
	return err != nil || self.GetLogin() != author.GetLogin()
}

// marker returns an invisible line by which we know our own text again.
func marker(kind string, identity ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", identity))
	return fmt.Sprintf("<!-- cuegate %s %x -->", kind, sum[:8])
}
