package cli

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts this test binary on the PATH as cuegate.
func TestMain(m *testing.M) {
	// A check that a test calls directly starts this binary, under its own name, as the worker.
	if firstArg(os.Args[1:]) == "worker" {
		Main()
	}
	testscript.Main(m, map[string]func(){"cuegate": Main})
}

// isolation keeps a command away from the user's own settings, and from every registry.
func isolation(home string) []string {
	return []string{
		"HOME=" + home, "CUE_REGISTRY=none", "CUE_CACHE_DIR=" + filepath.Join(home, "cache"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

// TestScripts runs testdata/*.txtar. Beside testscript's commands they have `exits CODE ARG...`,
// which runs cuegate, and `unquote` for fixtures within the archive. $REPO is this repository.
func TestScripts(t *testing.T) {
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(append(env.Vars, isolation(filepath.Join(env.WorkDir, ".home"))...), "REPO="+repo)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := exitCode(ts.Exec("cuegate", args[1:]...)); strconv.Itoa(got) != args[0] {
					ts.Fatalf("the exit code is %d", got)
				}
			},
		},
	})
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

// outcome is how a command ended.
type outcome struct {
	stdout, stderr string
	code           int
}

// command prepares cuegate to run in dir, isolated, with more variables.
func command(t *testing.T, dir string, env []string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "cuegate", args...)
	cmd.Dir = dir
	cmd.Env = append(append(isolation(t.TempDir()), "PATH="+os.Getenv("PATH")), env...)
	return cmd
}

// cuegate runs a command, for tests that need a server or a loop.
func cuegate(t *testing.T, dir string, env []string, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := command(t, dir, env, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	code := exitCode(cmd.Run())
	return outcome{stdout.String(), stderr.String(), code}
}

func starter(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if got := cuegate(t, dir, nil, "init"); got.code != 0 {
		t.Fatal(got.stderr)
	}
	return dir
}

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}
