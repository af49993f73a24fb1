package action

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cuegate/cuegate/internal/registry/credential"
	"github.com/cuegate/cuegate/internal/testing/githubtest"
	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/lint"
)

type env = map[string]string

// world is a repository with pull request 7, whose base branch has moved on since the event's base.
type world struct {
	t                       *testing.T
	origin                  *gittest.Repo
	fork, base, head, merge string
	server                  *githubtest.Server
	pull                    *githubtest.Pull
	findings                []lint.Finding
	checkErr                error
	tools                   Tools
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, origin: gittest.New(t), server: githubtest.New(t)}
	w.fork = w.origin.Commit(env{"web/api.cue": "1\n", "db/api.cue": "1\n"})
	w.base = w.origin.Commit(env{"db/api.cue": "2\n"})
	w.origin.Git("checkout", "-q", "-b", "topic", w.fork)
	w.head = w.origin.Commit(env{"web/api.cue": "2\n"})
	w.merge = w.origin.Merge("main", "topic")
	w.pull = &githubtest.Pull{Head: w.head, Patches: env{"web/api.cue": "@@ -1 +1 @@\n-1\n+2"}}
	w.server.Change(func(s *githubtest.State) { s.Pulls[7] = w.pull })
	return w
}

func (w *world) payload(base string, labels ...string) string {
	names := []label{}
	for _, name := range labels {
		names = append(names, label{name})
	}
	list, _ := json.Marshal(names)
	return fmt.Sprintf(`{"pull_request":{"number":7,"head":{"sha":%q},"base":{"sha":%q},"labels":%s}}`, w.head, base, list)
}

type outcome struct {
	request      *lint.Options
	log, summary string
	outputs      env
}

// run runs the Action in a shallow clone of one commit.
func (w *world) run(eventName, payload, commit string, extra env) outcome {
	w.t.Helper()
	clone, temp := w.origin.ShallowClone(commit), w.t.TempDir()
	w.t.Chdir(clone.Dir)
	vars := env{
		"GITHUB_EVENT_NAME": eventName, "GITHUB_EVENT_PATH": filepath.Join(temp, "event"), "GITHUB_SHA": commit,
		"GITHUB_API_URL": w.server.APIURL, "GITHUB_SERVER_URL": w.server.URL, "GITHUB_REPOSITORY": githubtest.Repository,
		"GITHUB_OUTPUT": filepath.Join(temp, "output"), "GITHUB_STEP_SUMMARY": filepath.Join(temp, "summary"),
		"GITHUB_ACTOR": "actor", "RUNNER_TEMP": temp, "INPUT_TOKEN": githubtest.Token,
	}
	maps.Copy(vars, extra)
	if err := os.WriteFile(vars["GITHUB_EVENT_PATH"], []byte(payload), 0o644); err != nil {
		w.t.Fatal(err)
	}
	o, tools := outcome{outputs: env{}}, w.tools
	tools.Check = func(_ context.Context, request lint.Options) (*lint.Report, error) {
		o.request = &request
		return &lint.Report{Root: clone.Dir, Findings: w.findings, Modules: []lint.ModuleReport{{Dir: "db"}, {Dir: "web"}}}, w.checkErr
	}
	var log strings.Builder
	failed, err := Run(w.t.Context(), &log, func(name string) string { return vars[name] }, tools)
	o.log, o.summary = log.String(), read(w.t, vars["GITHUB_STEP_SUMMARY"])
	for line := range strings.Lines(read(w.t, vars["GITHUB_OUTPUT"])) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		o.outputs[name] = value
	}
	if result := o.outputs["result"]; failed != (result == "fail") || (err != nil) != (result == "error") {
		w.t.Errorf("the result is %q, but Run gave %v, %v", result, failed, err)
	}
	if strings.Contains(o.log+o.summary, githubtest.Token) {
		w.t.Errorf("the token was printed:\n%s", o.log)
	}
	return o
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("no %q in:\n%s", part, text)
	}
}

var fixable = []lint.Finding{{
	Rule: "a/b", Severity: lint.Error, Message: "wrong", Place: lint.Place{File: "web/api.cue", Line: 1},
	Fix: &lint.Fix{Line: 1, EndLine: 1, Text: "3\n"},
}}

func TestTheBaseFollowsTheEvent(t *testing.T) {
	w := newWorld(t)
	w.pull.Labels = []string{"breaking-change"}
	queue := fmt.Sprintf(`{"merge_group":{"base_sha":%q,"head_ref":"refs/heads/gh-readonly-queue/main/pr-7-%[1]s"}}`, w.base)
	for name, c := range map[string]struct {
		event, payload, commit string
		inputs                 env
		want                   lint.Options
	}{
		"merge commit": {"pull_request", w.payload(w.fork), w.merge, env{"INPUT_CHANGED": "true"}, lint.Options{Base: w.base, Changed: true}},
		"head commit":  {"pull_request", w.payload(w.base), w.head, nil, lint.Options{Base: w.fork}},
		"label":        {"pull_request", w.payload(w.base, "x", "Breaking-Change"), w.merge, nil, lint.Options{Base: w.base, AcceptBreaking: true}},
		"target":       {"pull_request_target", w.payload(w.base), w.merge, nil, lint.Options{Base: w.base}},
		"merge queue":  {"merge_group", queue, w.merge, nil, lint.Options{Base: w.base, AcceptBreaking: true}},
		"push":         {"push", "{}", w.base, env{"INPUT_CHANGED": "true"}, lint.Options{}},
		"named base":   {"push", "{}", w.head, env{"INPUT_BASE": "origin/main"}, lint.Options{Base: w.fork}},
		"new branch":   {"push", "{}", w.head, env{"INPUT_BASE": strings.Repeat("0", 40)}, lint.Options{}},
		"review off":   {"pull_request", w.payload(w.base), w.merge, env{"INPUT_BASE": "none"}, lint.Options{Unreviewed: true}},
	} {
		t.Run(name, func(t *testing.T) {
			w.t, c.want.Paths = t, []string{"."}
			c.want.Logins = []credential.Login{{Host: "containers.127.0.0.1", User: "actor", Token: githubtest.Token, Fallback: true}}
			equal(t, w.run(c.event, c.payload, c.commit, c.inputs).request, &c.want)
		})
	}
}

func TestNoVerdictWithoutTheRightTreeAndBase(t *testing.T) {
	w := newWorld(t)
	for cause, o := range map[string]outcome{
		"not the pull request's": w.run("pull_request_target", w.payload(w.base), w.base, env{"INPUT_BASE": "none"}),
		"cannot fetch the base":  w.run("pull_request", w.payload(strings.Repeat("a", 40)), w.head, nil),
		"fail-on is \"often\"":   w.run("push", "{}", w.base, env{"INPUT_FAIL_ON": "often"}),
		"what is to be merged":   w.run("pull_request", "{}", w.base, nil),
	} {
		equal(t, o.outputs["result"], "error")
		contains(t, o.summary, cause)
		contains(t, o.log, "::error title=")
	}
	w.findings = fixable
	o := w.run("pull_request", w.payload(strings.Repeat("a", 40)), w.head, nil)
	equal(t, o.outputs["result"], "fail")
	contains(t, o.summary, "cannot fetch the base")
	contains(t, read(t, o.outputs["json-file"]), `"incomplete": true`)
	contains(t, read(t, o.outputs["sarif-file"]), `"executionSuccessful": false`)
}

func TestAPullRequestsLife(t *testing.T) {
	w := newWorld(t)
	push := func(inputs env) outcome { return w.run("pull_request", w.payload(w.base), w.merge, inputs) }
	w.findings = fixable
	o := push(nil)
	for name, want := range (env{"result": "fail", "errors": "1", "warnings": "0", "modules": `["db","web"]`, "changed-modules": `["web"]`}) {
		equal(t, o.outputs[name], want)
	}
	contains(t, read(t, o.outputs["sarif-file"]), `"ruleId": "a/b"`)
	contains(t, w.pull.Comments[0].GetBody(), "/blob/"+w.merge+"/web/api.cue#L1")
	equal(t, w.server.State().CheckRuns[0].GetHeadSHA(), w.head)

	equal(t, push(env{"INPUT_FAIL_ON": "never"}).outputs["result"], "pass")
	contains(t, w.pull.Comments[0].GetBody(), "passed")
	equal(t, []int{len(w.pull.Comments), len(w.pull.Suggestions)}, []int{1, 1})

	w.findings, w.checkErr = nil, errors.New("no such module\n::add-mask::x")
	if o := push(nil); strings.Contains(o.log, "\n::add-mask") {
		t.Error(o.log)
	}
	contains(t, w.pull.Comments[0].GetBody(), "could not finish")

	w.checkErr, w.pull.Head = nil, "newer"
	contains(t, push(nil).summary, "moved on")
	contains(t, w.pull.Comments[0].GetBody(), "could not finish")

	w.pull.Head = w.head
	push(env{"INPUT_MATRIX": `{"a": 1}`})
	equal(t, len(w.pull.Comments), 2)
}

func TestAnUnrelatedPullRequestGetsNoComment(t *testing.T) {
	w := newWorld(t)
	w.origin.Git("checkout", "-q", "-b", "docs", "main")
	w.head = w.origin.Commit(env{"README": "x"})
	w.pull.Head = w.head
	o := w.run("pull_request", w.payload(w.base), w.origin.Merge("main", "docs"), nil)
	equal(t, []any{o.outputs["changed-modules"], len(w.pull.Comments)}, []any{"[]", 0})
}

// GitHub refuses a very large diff with 406, lists only the first 3,000 files, and gives no patch for a large one.
func TestAPullRequestTooLargeForItsDiffGetsItsFindings(t *testing.T) {
	for name, enlarge := range map[string]func(*githubtest.State){
		"refused": func(s *githubtest.State) {
			s.Faults = []githubtest.Fault{{Match: "pulls/7/files", Times: 99, Status: http.StatusNotAcceptable}}
		},
		"no patch": func(s *githubtest.State) { s.Pulls[7].Patches["web/api.cue"] = "" },
		"not listed": func(s *githubtest.State) {
			for i := range 3000 {
				s.Pulls[7].Patches[fmt.Sprint("a/", i)] = "@@ -0,0 +1 @@\n+1"
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.findings = fixable
			w.server.Change(enlarge)
			o := w.run("pull_request", w.payload(w.base), w.merge, env{"INPUT_CHANGED": "true"})
			equal(t, []string{o.request.Base, o.outputs["result"]}, []string{w.base, "fail"})
			contains(t, o.log, "file=web/api.cue")
			contains(t, o.summary, "web/api.cue#L1")
			contains(t, w.pull.Comments[0].GetBody(), "web/api.cue#L1")
			equal(t, w.server.State().CheckRuns[0].Output.Annotations[0].GetPath(), "web/api.cue")
			equal(t, len(w.pull.Suggestions), 0)
			equal(t, strings.Contains(o.summary, "Could not suggest fixes: GitHub answered 406"), name == "refused")
		})
	}
}

func TestTheVerdictNeedsNoAPI(t *testing.T) {
	for note, change := range map[string]func(*githubtest.State){
		"from a fork":  func(s *githubtest.State) { s.Denied = []string{"checks", "pull-requests"} },
		"Unauthorized": func(s *githubtest.State) { s.Faults = []githubtest.Fault{{Times: 99, Status: 401}} },
		"rate limit": func(s *githubtest.State) {
			s.Faults = []githubtest.Fault{{Times: 99, Status: 429, RetryAfter: time.Hour}}
		},
		"Unavailable": func(s *githubtest.State) {
			s.Faults = []githubtest.Fault{{Match: "check-runs", Times: 99, Status: 503}}
		},
	} {
		w := newWorld(t)
		w.server.Change(change)
		o := w.run("pull_request", w.payload(w.base), w.merge, nil)
		equal(t, o.outputs["result"], "pass")
		contains(t, o.summary, note)
	}
}

func TestNothingIsNewWhereThereIsNoChange(t *testing.T) {
	w := newWorld(t)
	w.findings = fixable
	onlyNew := env{"INPUT_FAIL_ON": "new-error"}
	pushed := w.run("push", "{}", w.base, onlyNew)
	equal(t, pushed.outputs["result"], "pass")
	contains(t, pushed.summary, "no finding is new")
	equal(t, w.run("pull_request", w.payload(w.base), w.merge, onlyNew).outputs["result"], "fail")
}
