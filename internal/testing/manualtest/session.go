package manualtest

import (
	"debug/elf"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
	"github.com/cuegate/cuegate/internal/testing/testtree"
)

var update = flag.Bool("update-manual", false, "rewrite the output of the commands in the manual and its companions")

// printsVerdict matches the commands that may exit with 1, since their last line says why.
var printsVerdict = regexp.MustCompile(`^cuegate (check|test|compare)\b`)

// placeholderHost stands for the session's registry in the files that a companion writes.
const placeholderHost = "registry.example"

// result is what a command really did.
type result struct {
	output []string
	code   string
}

// Run runs a document's session, and compares each command's output with what the document shows.
// It starts in a repository that holds the examples, with a home of its own and the variables of env.
// $ROOT is the manual's repository, and $REGISTRY a registry that holds only the cloud example's provider.
func (m *Manual) Run(t *testing.T, d *Document, env ...string) {
	t.Helper()
	registry := registrytest.New(t, registrytest.Options{})
	releasetest.PushProvider(t, registry, filepath.Join(m.Root, "examples", "cloud", "provider-nimbus"), "nimbus/provider-nimbus:v1.0.0")
	script, commands := m.script(t, d, registry.Host)
	if len(commands) == 0 {
		return
	}
	output := m.shell(t, script, append(env, "REGISTRY="+registry.Host))
	results := resultsOf(strings.ReplaceAll(output, registry.Host, "$REGISTRY"))
	if len(results) != len(commands) {
		t.Fatalf("the session ended early:\n%s", output)
	}

	lines := strings.Split(d.Text, "\n")
	// Going backwards keeps the earlier commands' lines where they are.
	for i, c := range slices.Backward(commands) {
		got := results[i]
		mayFail := got.code == "1" && printsVerdict.MatchString(c.text)
		switch {
		case got.code != "0" && !mayFail:
			t.Errorf("%s:%d: $ %s\nexits with %s:\n%s", d.Path, c.start, c.text, got.code, strings.Join(got.output, "\n"))
		case outputMatches(c.output, got.output):
		case *update:
			lines = slices.Replace(lines, c.start, c.start+len(c.output), c.rewritten(got.output)...)
		default:
			t.Errorf("%s:%d: $ %s\nprints this; if that is right, pass -update-manual:\n%s", d.Path, c.start, c.text, strings.Join(got.output, "\n"))
		}
	}
	if *update {
		if err := source.WriteFile(d.Path, []byte(strings.Join(lines, "\n"))); err != nil {
			t.Fatal(err)
		}
	}
}

// script returns a shell script that writes the document's files and runs its commands, in their order.
func (m *Manual) script(t *testing.T, d *Document, registryHost string) (string, []command) {
	t.Helper()
	var script strings.Builder
	var commands []command
	for _, b := range d.blocks {
		switch {
		case b.file != "":
			text := strings.ReplaceAll(m.expand(t, b.text()), placeholderHost+"/", registryHost+"/")
			dir := testtree.New(t, map[string]string{"file": text})
			fmt.Fprintf(&script, "mkdir -p '%s' && cp '%s/file' '%s' || exit\n", filepath.Dir(b.file), dir, b.file)
		case b.language == "console":
			for _, c := range commandsOf(b, strings.Split(d.Text, "\n")) {
				fmt.Fprintf(&script, "%s\necho \"<exit $?>\"\n", c.text)
				commands = append(commands, c)
			}
		}
	}
	return script.String(), commands
}

// shell runs a script in a new repository, and returns all that it prints.
func (m *Manual) shell(t *testing.T, script string, env []string) string {
	t.Helper()
	clone := filepath.Join(t.TempDir(), "cuegate")
	if err := os.CopyFS(filepath.Join(clone, "examples"), os.DirFS(filepath.Join(m.Root, "examples"))); err != nil {
		t.Fatal(err)
	}
	gitConfig := fmt.Sprintf("[user]\nname = test\nemail = test@example.com\n[safe]\ndirectory = %q\n", m.Root)
	home := testtree.New(t, map[string]string{".gitconfig": gitConfig})
	shell := exec.CommandContext(t.Context(), "sh", "-c", "git init -q -b main && git add -A && git commit -qm examples\n"+script)
	shell.Dir = clone
	shell.Env = append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "ROOT=" + m.Root, "GIT_CONFIG_NOSYSTEM=1",
		"CUE_REGISTRY=none", "CUEGATE_FUNCTION_BINARY=" + releasetest.ELF(t, elf.EM_X86_64),
	}, env...)
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	return string(output)
}

var outputAndExit = regexp.MustCompile(`(?s)(.*?)\n?<exit (\d+)>\n`)

func resultsOf(output string) []result {
	var results []result
	for _, match := range outputAndExit.FindAllStringSubmatch(output, -1) {
		r := result{code: match[2]}
		if match[1] != "" {
			r.output = strings.Split(match[1], "\n")
		}
		results = append(results, r)
	}
	return results
}
