package action

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
)

// payload is the part of an event that we read.
type payload struct {
	PullRequest *struct {
		Number int     `json:"number"`
		Head   branch  `json:"head"`
		Base   branch  `json:"base"`
		Labels []label `json:"labels"`
	} `json:"pull_request"`
	MergeGroup *struct {
		BaseSHA string `json:"base_sha"`
		HeadRef string `json:"head_ref"`
	} `json:"merge_group"`
}

type label struct {
	Name string `json:"name"`
}

type branch struct {
	Ref string `json:"ref"`
	SHA string `json:"sha"`
}

// event is what started the workflow.
type event struct {
	// pull is the number of the pull request to write on, or 0.
	pull int
	// head is the commit that results belong to: a pull request's own, not its merge commit.
	head string
	// base is what a pull request or merge group is to be merged into.
	base   string
	labels []string
	// queued is the number of the pull request that a merge group adds, or 0.
	queued int
}

// queueBranch matches the branch that a merge queue makes for one pull request.
var queueBranch = regexp.MustCompile(`/pr-(\d+)-[0-9a-f]+$`)

func readEvent(name, path, sha string) (event, error) {
	isPull := name == "pull_request" || name == "pull_request_target"
	if !isPull && name != "merge_group" {
		return event{head: sha}, nil
	}
	var p payload
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &p)
	}
	switch {
	case err != nil:
		return event{}, fmt.Errorf("cannot read the %s event: %w", name, err)
	case isPull && p.PullRequest != nil:
		e := event{pull: p.PullRequest.Number, head: p.PullRequest.Head.SHA, base: cmp.Or(p.PullRequest.Base.SHA, p.PullRequest.Base.Ref)}
		for _, l := range p.PullRequest.Labels {
			e.labels = append(e.labels, l.Name)
		}
		return e, nil
	case !isPull && p.MergeGroup != nil:
		e := event{head: sha, base: p.MergeGroup.BaseSHA}
		if match := queueBranch.FindStringSubmatch(p.MergeGroup.HeadRef); match != nil {
			e.queued, _ = strconv.Atoi(match[1]) // digits, by the pattern
		}
		return e, nil
	}
	return event{}, fmt.Errorf("the %s event in %s does not say what is to be merged", name, path)
}
