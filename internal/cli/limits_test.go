//go:build linux

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// The caps end a process that reads or evaluates too much before it refuses, and its message is then missing.
func TestInputPastALimitIsRefusedUnderACap(t *testing.T) {
	const (
		capped   = `ulimit -d 1048576 && ulimit -t 30 && exec cuegate "$@"`
		tooLarge = "larger than the limit of 32 MiB"
		sparse   = "" // stands for 4 GiB
	)
	check, validate := "check --search none --max-memory 256", "validate xr.yaml"
	laughs := "a0: &a0 [x, x]\n"
	for i := range 9 {
		laughs += strings.NewReplacer("N", string(rune('1'+i)), "P", string(rune('0'+i))).Replace("aN: &aN [" + strings.Repeat("*aP, ", 20) + "]\n")
	}
	for name, c := range map[string]struct{ file, text, args, want string }{
		"CUE file":        {"big.cue", sparse, check, tooLarge},
		"the API's file":  {"api.cue", sparse, check, tooLarge},
		"another package": {"sub/big.cue", sparse, check, tooLarge},
		"module.cue":      {"cue.mod/module.cue", sparse, check, tooLarge},
		"fixture":         {"tests/big.txtar", sparse, check, tooLarge},
		"configuration":   {".cuegate.yaml", sparse, check, tooLarge},
		"CRDs":            {"crds/big.yaml", sparse, check, tooLarge},
		"bundle":          {"servicebundle.yaml", sparse, check, tooLarge},
		"contract":        {"fluxlint-contract.yaml", sparse, check, tooLarge},
		"composite":       {"xr.yaml", sparse, validate, tooLarge},

		"a long configuration": {".cuegate.yaml", "exclude:\n" + strings.Repeat("- a\n", 1<<20), check, "limit of 1 MiB"},

		"YAML levels":  {"xr.yaml", "spec: " + strings.Repeat("[", 5000) + strings.Repeat("]", 5000), validate, "limit of 200 levels"},
		"YAML aliases": {"xr.yaml", laughs, validate, "limit of 16 MiB"},
		"CUE levels":   {"deep.cue", "package api\n\n" + strings.Repeat("a: ", 9000) + "1\n", check, "limit of 500 levels"},
		"#Spec levels": {"deep.cue", "package api\n\n#Spec: " + strings.Repeat("a?: ", 100) + "int\n", check, "64 levels"},

		"time":   {"endless.cue", endless, check + " --timeout 500ms", "limit of 500ms"},
		"memory": {"big.cue", "package api\n\nimport \"list\"\n\n_all: list.Range(0, 1e9, 1)\n", check, "limit of 256 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := starter(t)
			if name == "CRDs" { // they are read only for a custom kind
				save(t, filepath.Join(dir, "custom.cue"), "package api\n\nout: resources: custom: object: {apiVersion: \"example.com/v1\", kind: \"Custom\"}\n")
			}
			path := filepath.Join(dir, c.file)
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			}
			if save(t, path, c.text); c.text == sparse {
				if err := os.Truncate(path, 4<<30); err != nil {
					t.Fatal(err)
				}
			}
			shell := exec.CommandContext(t.Context(), "sh", append([]string{"-c", capped, "sh"}, strings.Fields(c.args)...)...)
			shell.Dir, shell.Env = dir, append(isolation(t.TempDir()), "PATH="+os.Getenv("PATH"))
			if output, err := shell.CombinedOutput(); err == nil || !strings.Contains(string(output), c.want) {
				t.Errorf("%v: %.600s", err, output)
			}
		})
	}
}

func TestAPipeNamedLikeAFixtureIsRefused(t *testing.T) {
	t.Parallel()
	dir := starter(t)
	if err := syscall.Mkfifo(filepath.Join(dir, "tests", "pipe.txtar"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := cuegate(t, dir, nil, "test"); got.code != exitFindings || !strings.Contains(got.stdout, "not a regular file") {
		t.Errorf("%+v", got)
	}
}
