package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/testing/githubtest"
	"github.com/cuegate/cuegate/internal/testing/gittest"
)

// smallSource returns the Action's real files beside two small programs that stand for its
// commands, since these tests are about where a binary comes from, and the real ones take minutes
// to build for a release. The stand-in for cuegate prints its word, its version and its neighbours.
func smallSource(t *testing.T, word string) string {
	dir := harness.ActionFiles(t, "LICENSE", "internal/version")
	for name, content := range map[string]string{
		"go.mod":                       "module github.com/cuegate/cuegate\n\ngo 1.26.0\n",
		"cmd/cuegate-function/main.go": "package main\n\nfunc main() {}\n",
		"cmd/cuegate/main.go": `package main

import (
	"os"
	"path/filepath"

	"github.com/cuegate/cuegate/internal/version"
)

func main() {
	beside, _ := filepath.Glob(os.Args[0] + "-function-linux-*")
	println("running", "` + word + `", version.String(), "with", len(beside), "function binaries")
}
`} {
		if err := source.WriteFile(filepath.Join(dir, name), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func installJob(t *testing.T, server *githubtest.Server, actionDir string) harness.Job {
	repo := gittest.New(t)
	repo.Commit(nil)
	return harness.Job{
		GitHub: server, Checkout: repo, Event: harness.Push("refs/heads/main"), Source: actionDir,
		With: map[string]string{"binary": ""}, Env: map[string]string{"GOCACHE": goEnv(t, "GOCACHE")},
	}
}

func TestActionDownloadsItsOwnRelease(t *testing.T) {
	released := smallSource(t, "released")
	dist := exec.Command("bash", filepath.Join(released, "scripts/dist.sh"))
	dist.Env = append(os.Environ(), "PLATFORMS="+runtime.GOOS+"_"+runtime.GOARCH, "FUNCTION_ARCHS="+runtime.GOARCH)
	if out, err := dist.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(released, name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	version := strings.TrimSpace(string(read("VERSION")))
	archive := "cuegate_" + version + "_" + runtime.GOOS + "_" + runtime.GOARCH + ".tar.gz"
	at := "/" + harness.ActionRepository + "/releases/download/v" + version + "/"
	server := githubtest.New(t)
	server.Change(func(s *githubtest.State) {
		s.Downloads[at+"checksums.txt"], s.Downloads[at+archive] = read("dist/checksums.txt"), read("dist/"+archive)
	})
	job := installJob(t, server, smallSource(t, "built"))
	expectText(t, "log", harness.Act(t, job).Log, "running released v"+version+" with 1 function binaries")

	mirrored := installJob(t, githubtest.New(t), job.Source)
	mirrored.With["releases-url"] = server.URL + "/" + harness.ActionRepository + "/releases/download/"
	expectText(t, "log on a mirror", harness.Act(t, mirrored).Log, "running released v"+version)

	server.Change(func(s *githubtest.State) { s.Downloads[at+archive] = append(s.Downloads[at+archive], 0) })
	result := harness.Act(t, job)
	expectText(t, "log", result.Log, "does not match the checksum")
	if result.Passed || strings.Contains(result.Log, "running ") {
		t.Errorf("the job went on after a wrong checksum:\n%s", result.Log)
	}
}

func TestActionBuildsItselfWhereThereIsNoRelease(t *testing.T) {
	job := installJob(t, githubtest.New(t), smallSource(t, "first"))
	job.Cache = t.TempDir()
	expectText(t, "first log", harness.Act(t, job).Log, "Building cuegate from source", "running first")
	expectText(t, "second log", harness.Act(t, job).Log, "Using the cached build", "running first")
	job.Source = smallSource(t, "second")
	expectText(t, "log of another source", harness.Act(t, job).Log, "Building cuegate from source", "running second")

	job.With["install-only"] = "true"
	if result := harness.Act(t, job); !result.Passed || result.Commands["add-path"] == 0 || strings.Contains(result.Log, "running ") {
		t.Errorf("install-only gave:\n%s", result.Log)
	}
}

func TestActionNamesAMissingBinary(t *testing.T) {
	job := installJob(t, githubtest.New(t), "")
	job.With["binary"] = "no such $(file)"
	if result := harness.Act(t, job); result.Passed || !strings.Contains(result.Log, "names no executable file: no such $(file)") {
		t.Errorf("got:\n%s", result.Log)
	}
}
