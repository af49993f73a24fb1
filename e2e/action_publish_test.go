package e2e

import (
	"debug/elf"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/testing/githubtest"
	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
	"github.com/cuegate/cuegate/publish"
)

// The registry is on the host of the GitHub server, so the job's token is its login. It holds the library too.
func TestActionReleasesEachTagWithTheJobsToken(t *testing.T) {
	s, server, repo := newPublishSite(t, harness.Actor, githubtest.Token), githubtest.New(t), gittest.New(t)
	server.Change(func(state *githubtest.State) { state.ImmutableReleases = true })
	s.PushFiles(t, releasetest.Words, "v0.1.0")
	function := s.Host + "/function:v1.0.0"
	s.exits(t, 0, s.command(t, repo.Dir, harness.Cuegate(t), "publish-function", "--package", function, "--function-binary", releasetest.ELF(t, elf.EM_X86_64)))
	repo.Commit(releasetest.WordyGreeter.With(releasetest.Files{".cuegate.yaml": "publish: {functionRef: \"" + function + "\"}\n"}))
	push := func(ref string) harness.JobResult {
		return harness.Act(t, harness.Job{
			GitHub: server, Checkout: repo.ShallowClone("HEAD"), Event: harness.Push(ref), With: map[string]string{"registry": s.prefix},
			Env: map[string]string{"CUE_REGISTRY": s.CUERegistry(), "CUE_CACHE_DIR": registrytest.CacheDir(t)},
		})
	}
	setLimit := func(limit string) {
		repo.Commit(map[string]string{"api.cue": strings.Replace(releasetest.Greeter["api.cue"], "<=10", limit, 1)})
	}
	requireResult(t, push("refs/heads/main"), "pass")
	expectText(t, "summary of another folder's tag", push("refs/tags/tests/v0.1.0").Summary, "cuegate passed", "Nothing was published")
	requireResult(t, push("refs/tags/v0.1.0"), "pass")

	setLimit("<=5")
	refused := push("refs/tags/v0.1.1")
	requireResult(t, refused, "fail")
	expectText(t, "summary", refused.Summary, "rejected the release", "v0.2.0", "api.cue:12")

	setLimit("<=20")
	job := push("refs/tags/v0.1.2")
	requireResult(t, job, "pass")
	record, err := publish.ParseRecord(job.File(t, "record-file"))
	if err != nil {
		t.Fatal(err)
	}
	for role, artifact := range map[string]publish.Artifact{"module": record.Module.Artifact, "function": record.Function, "configuration": record.Configuration} {
		if got := job.Outputs[role+"-repository"] + "@" + job.Outputs[role+"-digest"]; got != artifact.Pinned() {
			t.Errorf("the outputs give %s for the %s, and the record %s", got, role, artifact.Pinned())
		}
	}
	s.verify(t, 0, record.Configuration.Pinned())
	requireResult(t, push("refs/tags/v0.1.2"), "pass")

	releases := server.State().Releases
	if len(releases) != 2 || releases[1].GetTagName() != "v0.1.2" || releases[1].GetDraft() {
		t.Fatalf("want v0.1.0 and v0.1.2 published, got %v", releases)
	}
	expectText(t, "release's notes", releases[1].GetBody(), "v0.1.0", "spec.times", record.Configuration.Digest)
	expectText(t, "release's file", string(releases[1].Files["cuegate-release.json"]), string(job.File(t, "record-file")))
}
