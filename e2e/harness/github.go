package harness

import (
	"fmt"
	"strings"

	"github.com/cuegate/cuegate/internal/testing/githubtest"
	"github.com/cuegate/cuegate/internal/testing/gittest"
)

// Event is what starts a workflow.
type Event struct {
	Name    string
	Ref     string
	Payload map[string]any
}

// Push is the event of a push to a ref, such as "refs/tags/v1.0.0".
func Push(ref string) Event {
	return Event{Name: "push", Ref: ref, Payload: map[string]any{"ref": ref}}
}

// PullNumber is the number of the pull request that PullRequest opens.
const PullNumber = 7

// PullRequest opens a pull request from a branch of origin into main, or brings it up to date.
// It returns the job that GitHub would start, on a shallow clone of the merge commit.
func PullRequest(server *githubtest.Server, origin *gittest.Repo, branch string, labels ...string) Job {
	head, base := origin.Git("rev-parse", branch), origin.Git("rev-parse", "main")
	patches := map[string]string{}
	for file := range strings.FieldsFuncSeq(origin.Git("diff", "--name-only", "-z", "main..."+branch), func(r rune) bool { return r == 0 }) {
		if _, hunks, found := strings.Cut(origin.Git("diff", "main..."+branch, "--", file), "\n@@"); found {
			patches[file] = "@@" + hunks
		}
	}
	server.Change(func(s *githubtest.State) {
		if s.Pulls[PullNumber] == nil {
			s.Pulls[PullNumber] = &githubtest.Pull{}
		}
		pull := s.Pulls[PullNumber]
		pull.Head = head
		pull.Labels = labels
		pull.Patches = patches
	})
	type object = map[string]any
	named := []object{}
	for _, label := range labels {
		named = append(named, object{"name": label})
	}
	return Job{
		GitHub:   server,
		Checkout: origin.ShallowClone(origin.Merge("main", branch)),
		Event: Event{Name: "pull_request", Ref: fmt.Sprintf("refs/pull/%d/merge", PullNumber), Payload: object{
			"number": PullNumber,
			"pull_request": object{
				"number": PullNumber, "labels": named,
				"head": object{"ref": branch, "sha": head}, "base": object{"ref": "main", "sha": base},
			},
		}},
	}
}
