//go:build unix

package cli

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// endless takes years to evaluate, in little memory.
const endless = `package api

import "list"

let Many = list.Range(0, 1000, 1)
out: status: endpoint: "\(len([for a in Many for b in Many for c in Many for d in Many if a+b+c+d < out.input.spec.replicas-99 && out.input.metadata.name != "" {a}]))"
`

func TestWatchAnswersEachSaveUntilInterrupted(t *testing.T) {
	t.Parallel()
	dir := starter(t)
	cmd := command(t, dir, nil, "check", "--watch", "--search", "none", "--timeout", "1h")
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(stdout)
	await := func(verdict string) {
		t.Helper()
		for lines.Scan() {
			if strings.HasPrefix(lines.Text(), verdict) {
				return
			}
		}
		t.Fatalf("the output ended before %s", verdict)
	}
	extra := filepath.Join(dir, "extra.cue")
	await("PASS")
	save(t, extra, "package api\n\nx: {\n")
	await("FAIL")
	save(t, extra, "package api\n")
	await("PASS")

	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if code := exitCode(cmd.Wait()); code != exitInterrupted {
		t.Errorf("the exit code is %d", code)
	}
}

func TestRunawayIsStopped(t *testing.T) {
	t.Parallel()
	dir := starter(t)
	save(t, filepath.Join(dir, "extra.cue"), endless)
	save(t, filepath.Join(dir, "xr.yaml"), "metadata: {name: demo}\nspec: {image: a}\n")
	for _, args := range [][]string{{"test"}, {"render", "--xr", "xr.yaml"}} {
		got := cuegate(t, dir, nil, append(args, "--timeout", "1s")...)
		if got.code != exitFindings || !strings.Contains(got.stdout+got.stderr, "limit of 1s") {
			t.Errorf("%s gave %+v", args[0], got)
		}
	}
}
