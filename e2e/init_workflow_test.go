package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bmatcuk/doublestar/v4"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/testing/githubtest"
	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
)

// initWorkflow is what act does not enforce of the workflow that init writes.
type initWorkflow struct {
	// YAML 1.1 reads the key "on" as true.
	On struct {
		Push struct{ Tags []string }
	} `json:"true"`
	Jobs map[string]struct{ Permissions map[string]string }
}

func TestTheWorkflowThatInitWrites(t *testing.T) {
	s, server, repo := newPublishSite(t, "user", "password"), githubtest.New(t), gittest.New(t)
	s.exits(t, 0, s.command(t, repo.Dir, harness.Cuegate(t), "init"))
	path := filepath.Join(repo.Dir, ".github", "workflows", "cuegate.yml")
	s.exits(t, 0, s.command(t, repo.Dir, "actionlint", path))
	var workflow initWorkflow
	text, err := os.ReadFile(path)
	if err := errors.Join(err, yaml.Unmarshal(text, &workflow)); err != nil {
		t.Fatal(err)
	}
	function := s.Host + "/function:v1.0.0"
	s.exits(t, 0, s.command(t, repo.Dir, harness.Cuegate(t), "publish-function", "--package", function, "--function-binary", releasetest.ELF(t, elf.EM_X86_64)))
	repo.Commit(map[string]string{".cuegate.yaml": fmt.Sprintf("publish: {registry: %q, functionRef: %q}\n", s.prefix, function)})
	serveOwnRelease(t, server)
	run := func(name string, job harness.Job) harness.JobResult {
		server.Change(func(state *githubtest.State) {
			state.Denied = slices.DeleteFunc([]string{"checks", "contents", "pull-requests"}, func(permission string) bool {
				return workflow.Jobs[name].Permissions[permission] == "write"
			})
		})
		job.Workflow = path
		job.Env = map[string]string{"DOCKER_CONFIG": s.login, "CUE_CACHE_DIR": registrytest.CacheDir(t)}
		result := harness.Act(t, job)
		if strings.Contains(result.Log, "needs the permission") {
			t.Errorf("the job %s lacks a permission:\n%s", name, result.Log)
		}
		return result
	}

	const tag = "v0.1.0"
	triggers := slices.ContainsFunc(workflow.On.Push.Tags, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, tag) })
	if !triggers || workflow.Jobs["publish"].Permissions["packages"] != "write" {
		t.Errorf("on GitHub it would not publish a tag:\n%s", text)
	}
	if result := run("publish", harness.Job{GitHub: server, Checkout: repo.ShallowClone("HEAD"), Event: harness.Push("refs/tags/" + tag)}); !result.Passed {
		t.Fatal(result.Log)
	}
	s.verify(t, 0, s.prefix+"/platform.example.com/app/configuration:"+tag)
	if state := server.State(); len(state.Releases) != 1 || len(state.CheckRuns) != 1 {
		t.Errorf("the tag gave %d releases and %d check runs", len(state.Releases), len(state.CheckRuns))
	}

	api, err := os.ReadFile(filepath.Join(repo.Dir, "api.cue"))
	if err != nil {
		t.Fatal(err)
	}
	repo.Git("checkout", "--quiet", "-b", "lower")
	repo.Commit(map[string]string{"api.cue": strings.Replace(string(api), "<=10\n", "<=5\n", 1)})
	result := run("cuegate", harness.PullRequest(server, repo, "lower"))
	if comments := server.State().Pulls[harness.PullNumber].Comments; result.Passed || len(comments) != 1 || !strings.Contains(comments[0].GetBody(), "change/api") {
		t.Errorf("a breaking change got %d comments:\n%s", len(comments), result.Log)
	}
}

// serveOwnRelease gives the Action a release to download, whose cuegate starts the built one.
func serveOwnRelease(t *testing.T, server *githubtest.Server) {
	t.Helper()
	versionFile, versionErr := os.ReadFile(filepath.Join(harness.Root(t), "VERSION"))
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	script := fmt.Sprintf("#!/bin/sh\nexec %q \"$@\"\n", harness.Cuegate(t))
	addErr := files.AddFS(fstest.MapFS{"cuegate": {Data: []byte(script), Mode: 0o755}})
	if err := errors.Join(versionErr, addErr, files.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	version := strings.TrimSpace(string(versionFile))
	name := fmt.Sprintf("cuegate_%s_%s_%s.tar.gz", version, runtime.GOOS, runtime.GOARCH)
	at := "/cuegate/cuegate/releases/download/v" + version + "/"
	server.Change(func(state *githubtest.State) {
		state.Downloads[at+name] = archive.Bytes()
		state.Downloads[at+"checksums.txt"] = fmt.Appendf(nil, "%x  %s\n", sha256.Sum256(archive.Bytes()), name)
	})
}
