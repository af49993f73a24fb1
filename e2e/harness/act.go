package harness

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/testing/githubtest"
	"github.com/cuegate/cuegate/internal/testing/gittest"
)

// ActionRepository is where the workflows of these tests take the Action from.
const ActionRepository = "example/cuegate"

// Actor is the user who starts every workflow.
const Actor = "test-actor"

// Job is one run of the repository's action.yml under act, after a checkout.
type Job struct {
	GitHub *githubtest.Server
	// Checkout is the work tree, as gittest.Repo.ShallowClone makes it.
	Checkout *gittest.Repo
	Event    Event
	// With holds the Action's inputs. The input "binary" defaults to the built command.
	With map[string]string
	// Env is added to the job's environment.
	Env map[string]string
	// Source is a folder that holds the Action. By default only its own files are there, without Go source.
	Source string
	// Cache is a folder that keeps the runner's tool cache from one job to the next.
	Cache string
	// Workflow is a file to run as it is, instead of one made from With. Its job leaves no outputs.
	Workflow string
}

// JobResult is what a job left behind.
type JobResult struct {
	Passed bool
	// Log holds the steps' output, and act's account of them.
	Log string
	// Commands counts the workflow commands that act obeyed, by name.
	Commands map[string]int
	Summary  string
	Outputs  map[string]string
	kept     string
}

// File returns the content of the file that an output names.
func (r JobResult) File(t testing.TB, output string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(r.kept, filepath.Base(r.Outputs[output])))
	if err != nil {
		t.Fatalf("the output %s names no file: %v\n%s", output, err, r.Log)
	}
	return data
}

// Act runs the job. It needs act on the PATH, and a network namespace with loopback alone, since
// act and the Action would otherwise be able to reach GitHub itself.
func Act(t testing.TB, job Job) JobResult {
	t.Helper()
	RequireLoopbackOnly(t)
	dir := t.TempDir()
	env := map[string]string{
		"GITHUB_SERVER_URL": job.GitHub.URL, "GITHUB_API_URL": job.GitHub.APIURL, "GITHUB_REPOSITORY": githubtest.Repository,
		"GITHUB_REF": job.Event.Ref, "CUE_REGISTRY": "none", "CHECKOUT": job.Checkout.Dir, "KEPT": dir,
	}
	maps.Copy(env, job.Env)
	args := []string{
		job.Event.Name, "--json", "--platform", "ubuntu-latest=-self-hosted", "--no-cache-server", "--container-daemon-socket", "-",
		"--workflows", cmp.Or(job.Workflow, writeJSON(t, dir, "workflow.yml", workflow(t, job))), "--eventpath", writeJSON(t, dir, "event.json", job.Event.Payload),
		"--local-repository", ActionRepository + "@v0=" + cmp.Or(job.Source, ActionFiles(t)),
		"--actor", Actor, "--secret", "GITHUB_TOKEN=" + githubtest.Token,
	}
	if job.Workflow != "" {
		args = append(args, "--no-skip-checkout", "--local-repository", "actions/checkout@v5="+checkoutAction(t),
			"--local-repository", "cuegate/cuegate@v0="+ActionFiles(t))
	}
	for name, value := range env {
		args = append(args, "--env", name+"="+value)
	}
	cmd := exec.CommandContext(t.Context(), "act", args...)
	cmd.Dir = job.Checkout.Dir
	cmd.Env = append(gittest.Environ(), "ACT_DISABLE_VERSION_CHECK=1", "HOME="+dir, "XDG_CONFIG_HOME="+dir, "XDG_CACHE_HOME="+cmp.Or(job.Cache, dir), "CI=true")
	out, err := cmd.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		t.Fatalf("cannot run act, which `make e2e` puts on the PATH: %v", err)
	}
	result := readActLog(out)
	result.Passed, result.kept = err == nil, dir
	if job.Workflow != "" {
		return result
	}
	data, err := os.ReadFile(filepath.Join(dir, "outputs.json"))
	if err == nil {
		err = json.Unmarshal(data, &result.Outputs)
	}
	if err != nil {
		t.Fatalf("the job did not reach its last step: %v\n%s", err, result.Log)
	}
	return result
}

// copyCheckout stands in for actions/checkout. act's own stand-in leaves out .git.
const copyCheckout = `cp -a "$CHECKOUT/." .`

func checkoutAction(t testing.TB) string {
	type object = map[string]any
	steps := []object{{"shell": "bash", "run": copyCheckout}}
	return filepath.Dir(writeJSON(t, t.TempDir(), "action.yml", object{"name": "checkout", "runs": object{"using": "composite", "steps": steps}}))
}

// keepResults saves the outputs and the files that they name, which act deletes with the job.
const keepResults = `printf %s "$OUTPUTS" >"$KEPT/outputs.json"; find "$RUNNER_TEMP" -path '*/cuegate-*/*' -type f -exec cp {} "$KEPT" \;`

func workflow(t testing.TB, job Job) any {
	type object = map[string]any
	with := maps.Clone(job.With)
	if _, set := with["binary"]; !set {
		with = map[string]string{"binary": Cuegate(t)}
		maps.Copy(with, job.With)
	}
	return object{"name": "APIs", "on": job.Event.Name, "jobs": object{"check": object{"runs-on": "ubuntu-latest", "steps": []object{
		{"name": "Check out", "run": copyCheckout},
		{"id": "cuegate", "uses": ActionRepository + "@v0", "with": with},
		{"name": "Keep", "if": "always()", "env": object{"OUTPUTS": "${{ toJSON(steps.cuegate.outputs) }}"}, "run": keepResults},
	}}}}
}

// ActionFiles returns a new folder with the Action's own files, and any others that are named.
func ActionFiles(t testing.TB, more ...string) string {
	t.Helper()
	dir := t.TempDir()
	root := os.DirFS(Root(t))
	for _, name := range append([]string{"action.yml", "VERSION", "scripts"}, more...) {
		err := fs.WalkDir(root, name, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			if entry.IsDir() {
				return os.MkdirAll(filepath.Join(dir, path), 0o755)
			}
			data, err := fs.ReadFile(root, path)
			return errors.Join(err, os.WriteFile(filepath.Join(dir, path), data, 0o644))
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func writeJSON(t testing.TB, dir, name string, value any) string {
	t.Helper()
	path := filepath.Join(dir, name)
	data, err := json.Marshal(value)
	if err == nil {
		err = os.WriteFile(path, data, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func readActLog(out []byte) JobResult {
	result := JobResult{Commands: map[string]int{}}
	var log strings.Builder
	lines := bufio.NewScanner(bytes.NewReader(out))
	lines.Buffer(nil, len(out)+1)
	for lines.Scan() {
		var entry struct{ Msg, Command, Content string }
		switch err := json.Unmarshal(lines.Bytes(), &entry); {
		case err != nil:
			log.WriteString(lines.Text() + "\n")
		case entry.Command == "summary":
			result.Summary = entry.Content
		default:
			log.WriteString(strings.TrimSuffix(entry.Msg, "\n") + "\n")
			if entry.Command != "" {
				result.Commands[entry.Command]++
			}
		}
	}
	result.Log = log.String()
	return result
}
