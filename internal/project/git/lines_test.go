package git_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/internal/testing/gittest"
)

func TestLinesLeadToTheSameText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	repo := gittest.New(t)
	var versions [][]string
	var commits []string
	for range 6 {
		var lines []string
		for i := range 30 {
			if random.IntN(4) > 0 {
				lines = append(lines, fmt.Sprint("line ", i))
			}
		}
		versions = append(versions, lines)
		commits = append(commits, repo.Commit(map[string]string{"a.cue": strings.Join(lines, "\n") + "\n"}))
	}
	for i := range len(commits) - 1 {
		lines, err := (&git.Repo{Root: repo.Dir}).Lines(t.Context(), commits[i], commits[i+1], "a.cue")
		if err != nil {
			t.Fatal(err)
		}
		for at, text := range versions[i] {
			if got, _ := lines.Find(at + 1); got != slices.Index(versions[i+1], text)+1 {
				t.Errorf("%q is at %d of %q", text, got, versions[i+1])
			}
		}
	}
}

func TestAJobsCheckoutMayBelongToAnotherUser(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(map[string]string{"a.cue": ""})
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
	for workspace, trusted := range map[string]bool{"": false, t.TempDir(): false, repo.Dir: true, filepath.Dir(repo.Dir): true} {
		t.Setenv("GITHUB_WORKSPACE", workspace)
		if _, err := (&git.Repo{Root: repo.Dir}).Changed(t.Context(), "HEAD"); (err == nil) != trusted {
			t.Errorf("in the workspace %q: %v", workspace, err)
		}
	}
}
