package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	rest "github.com/google/go-github/v62/github"

	"github.com/cuegate/cuegate/internal/testing/githubtest"
	"github.com/cuegate/cuegate/lint"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// impatient returns a client that notes its waits instead of waiting.
func impatient(t *testing.T, apiURL string) (*Client, *[]time.Duration) {
	client, err := NewClient(apiURL, githubtest.Repository, githubtest.Token)
	succeed(t, err)
	var waits []time.Duration
	client.sleep = func(_ context.Context, d time.Duration) error {
		waits = append(waits, d)
		return nil
	}
	return client, &waits
}

func start(t *testing.T, faults ...githubtest.Fault) (*Client, *githubtest.Server, *githubtest.Pull) {
	server, pull := githubtest.New(t), &githubtest.Pull{Head: "head"}
	server.Change(func(s *githubtest.State) { s.Pulls[7], s.Faults = pull, faults })
	client, _ := impatient(t, server.APIURL)
	return client, server, pull
}

func TestOneCommentForEachInstance(t *testing.T) {
	client, _, pull := start(t, githubtest.Fault{Match: "POST", Times: 1, Status: 502, TakesEffect: true})
	copied := marker("comment", "a") + " copied"
	for range 150 {
		pull.Comments = append(pull.Comments, &rest.IssueComment{ID: new(int64(1000)), Body: &copied, User: &rest.User{Type: new("User")}})
	}
	for _, comment := range []Comment{
		{Instance: "a", Body: "first"},
		{Instance: "b", Body: strings.Repeat("x", MaxCommentBytes)},
		{Instance: "a", Body: "second", OnlyUpdate: true},
		{Instance: "c", Body: "never shown", OnlyUpdate: true},
	} {
		comment.Pull = 7
		succeed(t, client.Comment(t.Context(), comment))
	}
	equal(t, len(pull.Comments), 152)
	equal(t, pull.Comments[0].GetBody(), copied)
	equal(t, pull.Comments[150].GetBody(), marker("comment", "a")+"\nsecond")
}

func TestAReadOnlyTokenIsNamed(t *testing.T) {
	client, server, _ := start(t)
	server.Change(func(s *githubtest.State) { s.Denied = []string{"pull-requests"} })
	if err := client.Comment(t.Context(), Comment{Pull: 7, Body: "x"}); !errors.Is(err, ErrForbidden) {
		t.Errorf("got %v", err)
	}
}

func TestRateLimits(t *testing.T) {
	header := func(pairs ...string) func(http.Header) {
		return func(h http.Header) {
			for i := 0; i < len(pairs); i += 2 {
				h.Set(pairs[i], pairs[i+1])
			}
		}
	}
	for name, c := range map[string]struct {
		status   int
		header   func(http.Header)
		body     string
		waits    []time.Duration
		requests int
	}{
		"retry-after":      {429, header("Retry-After", "5"), "", []time.Duration{5 * time.Second, 5 * time.Second}, 3},
		"too long to wait": {403, header("Retry-After", "3600"), "", nil, 1},
		"reset has passed": {403, header("X-RateLimit-Remaining", "0", "X-RateLimit-Reset", "1"), "", []time.Duration{time.Second, time.Second}, 3},
		"words alone":      {403, header(), `{"message":"You have exceeded a secondary rate limit"}`, []time.Duration{time.Minute}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			requests := 0
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				requests++
				c.header(w.Header())
				w.WriteHeader(c.status)
				fmt.Fprint(w, c.body)
			}))
			defer server.Close()
			client, waits := impatient(t, server.URL)
			for range 2 { // the second call must send nothing
				if _, err := client.Pull(t.Context(), 7); !errors.Is(err, errRateLimited) {
					t.Errorf("got %v", err)
				}
			}
			equal(t, *waits, c.waits)
			equal(t, requests, c.requests)
		})
	}
}

func TestTheTokenDoesNotFollowARedirectElsewhere(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"head":{"sha":"got %s"}}`, r.Header.Get("Authorization"))
	}))
	defer elsewhere.Close()
	api := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusFound))
	defer api.Close()
	client, _ := impatient(t, api.URL)
	pull, err := client.Pull(t.Context(), 7)
	succeed(t, err)
	equal(t, pull.Head, "got ")
}

func TestCheckRunCarriesEveryFindingOnce(t *testing.T) {
	client, server, _ := start(t, githubtest.Fault{Match: "PATCH", Times: 1, Status: 429})
	run := CheckRun{Name: "n", Commit: "head", Failed: true, Title: "t", Summary: "s"}
	for i := range 120 {
		run.Findings = append(run.Findings, lint.Finding{Rule: "a/b", Severity: lint.Notice, Message: "m", Place: lint.Place{File: "f", Line: i + 1, EndLine: 60}})
	}
	run.Findings[119].Severity, run.Findings[119].Message = lint.Error, strings.Repeat("é", 40000)
	succeed(t, client.CheckRun(t.Context(), run))
	got := server.State().CheckRuns[0]
	equal(t, got.GetConclusion(), "failure")
	equal(t, len(got.Output.Annotations), 120)
	equal(t, got.Output.Annotations[0].GetAnnotationLevel(), "failure")
}

func TestSuggestions(t *testing.T) {
	client, _, pull := start(t)
	r := &lint.Report{Root: t.TempDir()}
	suggest := func(file string, fixes ...lint.Fix) (lines []string) {
		succeed(t, os.WriteFile(filepath.Join(r.Root, "a.cue"), []byte(file), 0o644))
		r.Findings = nil
		for _, fix := range fixes {
			r.Findings = append(r.Findings, lint.Finding{Rule: "a/b", Severity: lint.Error, Message: "m", Place: lint.Place{File: "a.cue"}, Fix: &fix})
		}
		succeed(t, client.Suggest(t.Context(), 7, "head", r))
		for _, s := range pull.Suggestions {
			_, text, _ := strings.Cut(s.GetBody(), "```suggestion\n")
			lines = append(lines, fmt.Sprintf("%d-%d %s", s.GetStartLine(), s.GetLine(), text))
		}
		return lines
	}
	fix := func(from, to int, text string) lint.Fix { return lint.Fix{Line: from, EndLine: to, Text: text} }

	// The base branch has added a first line, so the merge commit's numbers are one above the diff's.
	pull.Patches = map[string]string{"a.cue": "@@ -1,2 +1,3 @@\n a\r\n-old\r\n+x\r\n+x\r\n@@ -9 +5,2 @@\n+e\r\n f\r"}
	want := []string{"0-2 X\n```\n", "0-3 X\n```\n", "5-6 ```\n"}
	equal(t, suggest("base\r\na\r\nx\r\nx\r\nd\r\ne\r\nf\r\n",
		fix(3, 3, "X\n"), fix(3, 3, "X\n"), fix(4, 4, "X\n"), fix(6, 7, ""), fix(5, 5, "outside\n"), fix(4, 6, "across\n")), want)

	pull.Patches = map[string]string{"a.cue": "@@ -0,0 +1,4 @@\n+new\n+new\n+a\n+x"}
	equal(t, suggest("new\nnew\na\nx\n", fix(4, 4, "X\n")), want)
}

func FuzzDiffLine(f *testing.F) {
	f.Add("@@ -1 +1,2 @@\n a\n+b", "a\nb", 2)
	f.Add("@@ -1 +99999999999999999999 @@\n+a", "a", 1)
	f.Fuzz(func(t *testing.T, patch, file string, line int) {
		lines := strings.Split(file, "\n")
		if _, ok := diffLine(patch, lines, line, line); ok && !strings.Contains(patch, lines[line-1]) {
			t.Errorf("line %d is not in the patch", line)
		}
	})
}

func TestRelease(t *testing.T) {
	wanted := Release{Tag: "apis/web/v1.0.0", Notes: "ours", Assets: []Asset{{Name: "record.json", Data: []byte("{}")}}}
	ours := marker("notes", "") + "\nours"
	starter := []*rest.ReleaseAsset{{ID: new(int64(99)), Name: new("record.json"), State: new("starter")}}
	for name, c := range map[string]struct {
		existing *rest.RepositoryRelease
		fault    githubtest.Fault
		body     string
		draft    bool
		err      error
	}{
		"new":             {body: ours},
		"interrupted":     {fault: githubtest.Fault{Match: "uploads", Times: 1, Status: 502}, body: ours},
		"someone's draft": {existing: &rest.RepositoryRelease{Draft: new(true), Body: new("theirs"), Assets: starter}, body: "theirs\n\n" + ours, draft: true},
		"already frozen":  {existing: &rest.RepositoryRelease{Body: new("theirs")}, body: "theirs\n\n" + ours, err: ErrImmutable},
	} {
		t.Run(name, func(t *testing.T) {
			client, server, _ := start(t, c.fault)
			server.Change(func(s *githubtest.State) { s.ImmutableReleases = true })
			if c.existing != nil {
				c.existing.TagName = &wanted.Tag
				server.AddRelease(*c.existing)
			}
			for range 2 {
				if err := client.Release(t.Context(), wanted); !errors.Is(err, c.err) {
					t.Fatalf("got %v", err)
				}
			}
			releases := server.State().Releases
			equal(t, []any{len(releases), releases[0].GetBody(), releases[0].GetDraft()}, []any{1, c.body, c.draft})
			if c.existing == nil {
				equal(t, releases[0].GetMakeLatest(), "legacy")
			}
			equal(t, string(releases[0].Files["record.json"]) == "{}", c.err == nil)
		})
	}
}
