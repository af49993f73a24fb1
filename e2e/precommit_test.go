package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/testing/gittest"
)

// hookSource returns a repository that holds the work tree's source, for pre-commit to clone.
func hookSource(t *testing.T) *gittest.Repo {
	source := gittest.New(t)
	source.Git("-C", harness.Root(t), "--git-dir", filepath.Join(source.Dir, ".git"), "--work-tree", ".", "add", "--all")
	source.Git("commit", "--quiet", "--message=Source")
	return source
}

// hooked is a repository of two modules with a hook installed by the real pre-commit.
type hooked struct {
	*gittest.Repo
	t   *testing.T
	env []string
}

func installHook(t *testing.T, id string, env ...string) hooked {
	source := hookSource(t)
	h := hooked{Repo: greeterOrigin(t), t: t, env: slices.Concat(gittest.Environ(), env, []string{"PRE_COMMIT_HOME=" + t.TempDir(), "CUE_REGISTRY=none"})}
	h.Write(greeterFiles("other"))
	h.Commit(map[string]string{".pre-commit-config.yaml": fmt.Sprintf(
		"repos:\n- repo: %q\n  rev: %q\n  hooks:\n  - {id: %s, verbose: true}\n", source.Dir, source.Git("rev-parse", "HEAD"), id)})
	h.expect(true, "installed", "pre-commit", "install", "--install-hooks")
	return h
}

// expect runs a command, which must succeed or fail as told and print the text.
func (h hooked) expect(success bool, text, program string, args ...string) {
	h.t.Helper()
	cmd := exec.CommandContext(h.t.Context(), program, args...)
	cmd.Dir, cmd.Env = h.Dir, h.env
	if out, err := cmd.CombinedOutput(); (err == nil) != success || !strings.Contains(string(out), text) {
		h.t.Fatalf("%s %q: want success %v and %q; got %v:\n%s", program, args, success, text, err, out)
	}
}

func (h hooked) blocksBadAndPassesGood() {
	h.t.Helper()
	h.Write(editedAPI(`"greeters"`, `"Greeters"`))
	h.expect(false, greeterAPIFile+":7:", "git", "commit", "--all", "--message=Bad")
	h.Write(editedAPI(`"hey"`, `"hey" | "yo"`))
	h.Write(map[string]string{"apis/platform/transform.cue": "// Greets.\n" + greeterTransform})
	h.expect(true, "checked 1 module,", "git", "commit", "--all", "--message=Good")
}

func TestPreCommitHookFromSource(t *testing.T) {
	// With the module cache kept, the build needs no network and compiles only our own packages.
	installHook(t, "cuegate", "GOMODCACHE="+goEnv(t, "GOMODCACHE"), "GOPROXY=off").blocksBadAndPassesGood()
}

func TestPreCommitHookWithAnInstalledBinary(t *testing.T) {
	h := installHook(t, "cuegate-system", "PATH="+filepath.Dir(harness.Cuegate(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
	h.blocksBadAndPassesGood()

	// A deletion counts, though pre-commit passes no name for it.
	h.Git("rm", "--quiet", "apis/other/transform.cue")
	h.expect(false, "apis/other/", "git", "commit", "--message=Delete a file")
	h.Git("reset", "--quiet", "--hard")

	// What is staged is judged, not the work tree.
	h.Write(editedAPI(`"greeters"`, `"Greeters"`))
	h.Git("add", "--all")
	h.Write(editedAPI("", ""))
	h.expect(false, greeterAPIFile+":7:", "git", "commit", "--message=Bad but fixed")
	h.Git("checkout", "--", ".")
	h.Git("commit", "--quiet", "--no-verify", "--message=Bad")

	// A broken module blocks only the commits that touch it, and a run over all files.
	h.Write(map[string]string{"README": "", "--notes": "", "docs/LICENSE": ""})
	h.Git("add", "--all")
	h.expect(true, "Passed", "git", "commit", "--message=Unrelated")
	h.expect(false, "checked 2 modules,", "pre-commit", "run", "--all-files")

	// What `cuegate check` does not search is not judged here either, nor is a link to a folder.
	h.Write(map[string]string{"testdata/broken/cue.mod/module.cue": "", "testdata/broken/api.cue": "#API: {\n#Spec: {\n"})
	if err := os.Symlink("docs", filepath.Join(h.Dir, "docs.latest")); err != nil {
		t.Fatal(err)
	}
	h.Git("add", "--all")
	h.expect(true, "Passed", "git", "commit", "--message=Test data")

	// A whole module may go, files with no extension and all.
	h.Write(map[string]string{"apis/other/OWNERS": ""})
	h.Git("add", "--all")
	h.Git("commit", "--quiet", "--no-verify", "--message=Owners")
	h.Git("rm", "--quiet", "-r", "apis/other")
	h.expect(true, "Passed", "git", "commit", "--message=Delete a module")
}
