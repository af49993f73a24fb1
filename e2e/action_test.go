package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/testing/githubtest"
	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/lint"
)

const greeterAPI = `package greeter

#API: {
	group:   "platform.example.com"
	version: "v1alpha1"
	kind:    "Greeter"
	plural:  "greeters"
	scope:   "Namespaced"
}

#Spec: {
	greeting: *"hello" | "hi" | "hey"
}
`

const greeterTransform = `package greeter

out: {
	input: {
		spec: #Spec
		metadata: {name: string | *"app", ...}
		environment: {...}
	}
	resources: config: {
		ready: "Ready"
		object: {
			apiVersion: "v1"
			kind:       "ConfigMap"
			metadata: name: input.metadata.name
			data: greeting: input.spec.greeting
		}
	}
}
`

// greeterFixture expects the CUE expression as the greeting.
func greeterFixture(want string) string {
	return `-- xr.yaml --
apiVersion: platform.example.com/v1alpha1
kind: Greeter
metadata: {name: demo, namespace: team-a}
spec: {}
-- want.cue --
resources: config: object: data: greeting: ` + want + "\n"
}

// greeterFiles returns a module with no faults, in the folder apis/NAME.
func greeterFiles(name string) map[string]string {
	dir := "apis/" + name + "/"
	return map[string]string{
		dir + "cue.mod/module.cue": fmt.Sprintf("module: \"example.com/%s@v0\"\nlanguage: {\n\tversion: \"v0.16.0\"\n}\nsource: {\n\tkind: \"self\"\n}\n", name),
		dir + "api.cue":            strings.Replace(greeterAPI, "platform.", name+".", 1),
		dir + "transform.cue":      greeterTransform,
		dir + "tests/basic.txtar":  strings.Replace(greeterFixture(`"hello"`), "platform.", name+".", 1),
	}
}

const greeterAPIFile = "apis/platform/api.cue"

// greeterOrigin returns a repository with the module apis/platform on main, and on a branch "topic".
func greeterOrigin(t *testing.T) *gittest.Repo {
	origin := gittest.New(t)
	origin.Commit(greeterFiles("platform"))
	origin.Git("checkout", "--quiet", "-b", "topic")
	return origin
}

func editedAPI(old, replacement string) map[string]string {
	return map[string]string{greeterAPIFile: strings.Replace(greeterAPI, old, replacement, 1)}
}

func requireResult(t *testing.T, job harness.JobResult, result string) {
	t.Helper()
	if job.Outputs["result"] != result || job.Passed != (result == "pass") {
		t.Fatalf("want the result %q; got %q, and the job passed: %v\n%s", result, job.Outputs["result"], job.Passed, job.Log)
	}
}

func expectText(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("the %s lacks %q:\n%s", what, part, text)
		}
	}
}

// theComment returns the pull request's comment, of which there must be one.
func theComment(t *testing.T, server *githubtest.Server) string {
	t.Helper()
	comments := server.State().Pulls[harness.PullNumber].Comments
	if len(comments) != 1 {
		t.Fatalf("want one comment, got %d after %q", len(comments), server.State().Requests)
	}
	return comments[0].GetBody()
}

func TestActionOnAPullRequestAndItsLaterPushes(t *testing.T) {
	server, origin := githubtest.New(t), greeterOrigin(t)
	origin.Commit(editedAPI("greeting: *", "greeting:     *"))
	origin.Commit(map[string]string{"apis/platform/tests/basic.txtar": greeterFixture(`"howdy"`)})
	job := harness.Act(t, harness.PullRequest(server, origin, "topic"))
	requireResult(t, job, "fail")
	expectText(t, "log", job.Log, "::error ", "file=apis/platform/tests/basic.txtar,line=7", "apis/platform/tests/basic.txtar:7:")
	expectText(t, "summary", job.Summary, "cuegate failed", "basic.txtar:7")
	expectText(t, "comment", theComment(t, server), "cuegate failed", "basic.txtar:7")
	expectText(t, "output changed-modules", job.Outputs["changed-modules"], `["apis/platform"]`)
	if run := server.State().CheckRuns[0]; run.GetHeadSHA() != origin.Git("rev-parse", "topic") || run.GetConclusion() != "failure" {
		t.Errorf("got the check run %v", run)
	}

	origin.Commit(map[string]string{"README": "The fix that was suggested is still to be made.\n"})
	requireResult(t, harness.Act(t, harness.PullRequest(server, origin, "topic")), "fail")
	suggestions := server.State().Pulls[harness.PullNumber].Suggestions
	if len(suggestions) != 1 || suggestions[0].GetLine() != 12 {
		t.Fatalf("want one suggestion, on line 12; got %v", suggestions)
	}
	expectText(t, "suggestion", suggestions[0].GetBody(), "```suggestion\n\tgreeting: *\"hello\"")

	origin.Commit(greeterFiles("platform"))
	requireResult(t, harness.Act(t, harness.PullRequest(server, origin, "topic")), "pass")
	expectText(t, "comment", theComment(t, server), "cuegate passed")
}

func TestActionReviewsAgainstTheMergedBase(t *testing.T) {
	server, origin := githubtest.New(t), greeterOrigin(t)
	origin.Commit(editedAPI(` | "hey"`, ""))
	origin.Git("checkout", "--quiet", "main")
	origin.Commit(greeterFiles("later"))

	job := harness.Act(t, harness.PullRequest(server, origin, "topic"))
	requireResult(t, job, "fail")
	expectText(t, "comment", theComment(t, server), "API changes", "**Breaking:**", "hey")
	expectText(t, "output changed-modules", job.Outputs["changed-modules"], `["apis/platform"]`)

	requireResult(t, harness.Act(t, harness.PullRequest(server, origin, "topic", "breaking-change")), "pass")
	expectText(t, "comment", theComment(t, server), "cuegate passed", "**Breaking:**")
}

func TestActionOnAPathThatThePullRequestDeletes(t *testing.T) {
	server, origin := githubtest.New(t), greeterOrigin(t)
	origin.Git("rm", "--quiet", "-r", "apis/platform")
	origin.Commit(nil)
	for path, result := range map[string]string{"apis/platform": "pass", "apis/missing": "error"} {
		job := harness.PullRequest(server, origin, "topic")
		job.With = map[string]string{"paths": path, "name": "one"}
		got := harness.Act(t, job)
		requireResult(t, got, result)
		expectText(t, "summary", got.Summary, path)
	}
}

func TestActionOnAFork(t *testing.T) {
	server, origin := githubtest.New(t), greeterOrigin(t)
	server.Change(func(s *githubtest.State) { s.Denied = []string{"checks", "pull-requests", "contents"} })
	origin.Commit(editedAPI("package greeter", "// Package greeter greets.\npackage greeter"))
	job := harness.Act(t, harness.PullRequest(server, origin, "topic"))
	requireResult(t, job, "pass")
	expectText(t, "summary", job.Summary, "cuegate passed", "from a fork")

	// What a stranger writes is shown as text.
	origin.Commit(editedAPI(`"greeters"`, `"@everyone <img>\n::add-mask::greet ##[add-mask]greet"`))
	job = harness.Act(t, harness.PullRequest(server, origin, "topic"))
	requireResult(t, job, "fail")
	expectText(t, "summary", job.Summary, "cuegate failed", "api.cue:7")
	if job.Commands["error"] == 0 || job.Commands["add-mask"] > 0 || strings.Contains(job.Summary, " <img>") {
		t.Errorf("act obeyed %v\n%s\n%s", job.Commands, job.Log, job.Summary)
	}
}

func TestActionUnderPullRequestTargetRefusesTheDefaultCheckout(t *testing.T) {
	server, origin := githubtest.New(t), greeterOrigin(t)
	origin.Commit(editedAPI(`"greeters"`, `"Greeters"`))
	job := harness.PullRequest(server, origin, "topic")
	job.Event.Name, job.Event.Ref, job.Checkout = "pull_request_target", "refs/heads/main", origin.ShallowClone("main")
	result := harness.Act(t, job)
	requireResult(t, result, "error")
	expectText(t, "summary", result.Summary, "not the pull request's")
}

func TestActionWith120Findings(t *testing.T) {
	server, origin := githubtest.New(t), greeterOrigin(t)
	fixtures := map[string]string{}
	for i := range 120 {
		fixtures[fmt.Sprintf("apis/platform/tests/case-%03d.txtar", i)] = greeterFixture(fmt.Sprintf("%q", fmt.Sprint(i, strings.Repeat(" long", 100))))
	}
	origin.Commit(fixtures)
	job := harness.Act(t, harness.PullRequest(server, origin, "topic"))
	requireResult(t, job, "fail")

	var report lint.Report
	if err := json.Unmarshal(job.File(t, "json-file"), &report); err != nil {
		t.Fatal(err)
	}
	annotations := server.State().CheckRuns[0].Output.Annotations
	if job.Outputs["errors"] != "120" || job.Commands["error"] != 10 || len(annotations) != len(report.Findings) {
		t.Errorf("%s errors and %d findings gave %d error commands and %d annotations", job.Outputs["errors"], len(report.Findings), job.Commands["error"], len(annotations))
	}
	for file := range fixtures {
		if !strings.Contains(job.Log, file+":7:") || !strings.Contains(job.Summary, file+":7:") {
			t.Fatalf("the log or the summary lacks %s", file)
		}
	}
	expectText(t, "comment", theComment(t, server), "120 errors", "And 119 more of this rule")
	validateSARIF(t, job.File(t, "sarif-file"))
}

func TestActionUnderARateLimit(t *testing.T) {
	server, origin := githubtest.New(t), greeterOrigin(t)
	origin.Commit(editedAPI(`"hey"`, `"hey" | "yo"`))
	limit := func(wait time.Duration) {
		server.Change(func(s *githubtest.State) {
			s.Faults = []githubtest.Fault{{Match: "comments", Times: 1, Status: 429, RetryAfter: wait}}
		})
	}
	limit(time.Second)
	requireResult(t, harness.Act(t, harness.PullRequest(server, origin, "topic")), "pass")
	expectText(t, "requests", strings.Join(server.State().Requests, "\n"), "comments 429", "comments 201")
	expectText(t, "comment", theComment(t, server), "cuegate passed")

	limit(time.Hour)
	job := harness.Act(t, harness.PullRequest(server, origin, "topic"))
	requireResult(t, job, "pass")
	expectText(t, "summary", job.Summary, "cuegate passed", "rate limit")
}
