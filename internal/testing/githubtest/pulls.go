package githubtest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	rest "github.com/google/go-github/v62/github"
)

const maxCommentCharacters = 65536

var bot = &rest.User{Login: new("github-actions[bot]"), Type: new("Bot")}

// Pull is a pull request.
type Pull struct {
	Head   string
	Labels []string
	// Patches holds each changed file's diff, from its first "@@" on.
	Patches     map[string]string
	Comments    []*rest.IssueComment
	Suggestions []*rest.PullRequestComment
}

func (s *Server) routePulls() {
	route := func(pattern string, handle func(*http.Request, *Pull) reply) {
		s.route(pattern, "pull-requests", func(r *http.Request) reply {
			if pull := s.state.Pulls[int(pathID(r))]; pull != nil {
				return handle(r, pull)
			}
			return notFound
		})
	}
	route("GET pulls/{id}", getPull)
	route("GET pulls/{id}/files", listFiles)
	route("GET pulls/{id}/comments", func(r *http.Request, pull *Pull) reply { return page(r, pull.Suggestions) })
	route("GET issues/{id}/comments", func(r *http.Request, pull *Pull) reply { return page(r, pull.Comments) })
	route("POST issues/{id}/comments", func(r *http.Request, pull *Pull) reply {
		return withBody(func(_ *http.Request, comment rest.IssueComment) reply { return s.createComment(pull, comment) })(r)
	})
	route("POST pulls/{id}/reviews", func(r *http.Request, pull *Pull) reply {
		return withBody(func(_ *http.Request, review rest.PullRequestReviewRequest) reply { return s.createReview(pull, review) })(r)
	})
	s.route("PATCH issues/comments/{id}", "pull-requests", withBody(s.editComment))
}

func getPull(_ *http.Request, pull *Pull) reply {
	body := rest.PullRequest{Head: &rest.PullRequestBranch{SHA: &pull.Head}}
	for _, label := range pull.Labels {
		body.Labels = append(body.Labels, &rest.Label{Name: &label})
	}
	return ok(body)
}

func listFiles(r *http.Request, pull *Pull) reply {
	var files []rest.CommitFile
	for _, name := range slices.Sorted(maps.Keys(pull.Patches)) {
		files = append(files, rest.CommitFile{Filename: &name, Patch: new(pull.Patches[name])})
	}
	return page(r, files[:min(len(files), 3000)])
}

func fitsComment(body string) bool {
	return body != "" && utf8.RuneCountInString(body) <= maxCommentCharacters
}

func (s *Server) createComment(pull *Pull, comment rest.IssueComment) reply {
	if !fitsComment(comment.GetBody()) {
		return invalid("body is empty or too long")
	}
	comment.ID = s.newID()
	comment.User = bot
	pull.Comments = append(pull.Comments, &comment)
	return created(comment)
}

func (s *Server) editComment(r *http.Request, edit rest.IssueComment) reply {
	if !fitsComment(edit.GetBody()) {
		return invalid("body is empty or too long")
	}
	for _, pull := range s.state.Pulls {
		for _, comment := range pull.Comments {
			if comment.GetID() == pathID(r) {
				comment.Body = edit.Body
				return ok(comment)
			}
		}
	}
	return notFound
}

func (s *Server) createReview(pull *Pull, review rest.PullRequestReviewRequest) reply {
	if review.GetEvent() != "COMMENT" || review.GetBody() == "" || review.GetCommitID() != pull.Head {
		return invalid("a review needs an event, a body and a commit of the pull request")
	}
	for _, c := range review.Comments {
		if !fitsComment(c.GetBody()) || c.GetSide() != "RIGHT" || c.GetStartLine() >= c.GetLine() ||
			!inOneHunk(pull.Patches[c.GetPath()], cmp.Or(c.GetStartLine(), c.GetLine()), c.GetLine()) {
			return invalid("line must be part of the diff")
		}
	}
	for _, c := range review.Comments {
		pull.Suggestions = append(pull.Suggestions, &rest.PullRequestComment{ID: s.newID(), User: bot, Path: c.Path, StartLine: c.StartLine, Line: c.Line, Body: c.Body})
	}
	return ok(rest.PullRequestReview{ID: s.newID()})
}

// inOneHunk goes by the hunks' headers, where the client counts their lines.
func inOneHunk(patch string, first, last int) bool {
	for line := range strings.Lines(patch) {
		if _, newSide, found := strings.Cut(line, " +"); found && strings.HasPrefix(line, "@@") {
			start, length := 0, 1
			_, _ = fmt.Sscanf(newSide, "%d,%d", &start, &length) // a length of 1 is left out
			if first >= start && last < start+length {
				return true
			}
		}
	}
	return false
}
