package action

import (
	"context"
	"testing"

	"github.com/cuegate/cuegate/internal/registry/credential"
	"github.com/cuegate/cuegate/internal/testing/githubtest"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/publish"
	"github.com/cuegate/cuegate/publish/release"
)

// pushTag runs the Action on a tag, and returns the options of what it published, or nil.
func (w *world) pushTag(event, tag string, extra env) (o outcome, published *release.Options) {
	w.tools.Publish = func(_ context.Context, options release.Options) (*release.Outcome, error) {
		changes := &lint.Changes{State: "changed", Bump: "minor", API: []lint.APIChange{{Path: "spec.tier", Description: "added"}}}
		out := &release.Outcome{
			Version: "v1.1.0-rc.1", Previous: "v1.0.0", Manifests: []byte("kind: Configuration\n"),
			Report: &lint.Report{Findings: w.findings, Modules: []lint.ModuleReport{{Dir: "web", Changes: changes}}},
			Record: publish.Record{
				Configuration: publish.Artifact{Ref: "example.com:5000/web/configuration:v1.1.0-rc.1", Digest: "sha256:c"},
				Source:        publish.Source{Path: "apis/web"},
			},
		}
		err := options.Checked(out.Report, true)
		if err == nil {
			published = &options
		}
		return out, err
	}
	extra["GITHUB_REF"] = "refs/tags/" + tag
	o = w.run(event, w.payload(w.base), w.merge, extra)
	return o, published
}

func TestATagPublishes(t *testing.T) {
	w := newWorld(t)
	w.server.Change(func(s *githubtest.State) { s.ImmutableReleases = true })
	o, published := w.pushTag("push", "apis/web/v1.1.0-rc.1", env{"GITHUB_SERVER_URL": "https://github.com"})
	equal(t, published.DefaultRegistry, "ghcr.io/example/platform")
	equal(t, []string{o.outputs["result"], o.outputs["configuration-repository"], o.outputs["configuration-digest"], o.outputs["function-digest"]},
		[]string{"pass", "example.com:5000/web/configuration", "sha256:c", ""})
	contains(t, o.summary, "### Published")
	release := w.server.State().Releases[0]
	equal(t, []any{release.GetTagName(), release.GetDraft(), release.GetPrerelease()}, []any{"apis/web/v1.1.0-rc.1", false, true})
	equal(t, string(release.Files["cuegate-release-apis-web.json"]), read(t, o.outputs["record-file"]))
	contains(t, release.GetBody(), "`spec.tier`: added")
}

func TestWhatDoesNotPublish(t *testing.T) {
	w := newWorld(t)
	for name, c := range map[string]struct {
		event, tag, result string
		inputs             env
	}{
		"a pull request":           {"pull_request", "v1.0.0", "pass", env{}},
		"a pull request's target":  {"pull_request_target", "v1.0.0", "pass", env{}},
		"a tag that is no version": {"push", "v1", "pass", env{}},
		"publishing turned off":    {"push", "v1.0.0", "pass", env{"INPUT_PUBLISH": "false"}},
		"a password for any host":  {"push", "v1.0.0", "error", env{"INPUT_REGISTRY_PASSWORD": "secret"}},
	} {
		if o, published := w.pushTag(c.event, c.tag, c.inputs); published != nil || o.outputs["result"] != c.result {
			t.Errorf("%s: published %v, with the result %q", name, published != nil, o.outputs["result"])
		}
	}
	w.findings = []lint.Finding{{Rule: "a/b", Severity: lint.Warning, Message: "m"}}
	o, published := w.pushTag("push", "v1.0.0", env{"INPUT_FAIL_ON": "warning"})
	equal(t, []any{published == nil, o.outputs["result"], len(w.server.State().Releases)}, []any{true, "fail", 0})
}

func TestTheTokenGoesOnlyToGitHubsRegistry(t *testing.T) {
	w := newWorld(t)
	own := credential.Login{Host: "containers.git.example.com", User: "actor", Token: githubtest.Token, Fallback: true}
	for _, c := range []struct {
		inputs env
		want   []credential.Login
	}{
		{env{"INPUT_REGISTRY": "other.example.com/team"}, []credential.Login{own}},
		{env{"INPUT_REGISTRY": "git.example.com:5000/team"}, []credential.Login{{Host: "git.example.com:5000", User: "actor", Token: githubtest.Token, Fallback: true}, own}},
		{
			env{"INPUT_REGISTRY": "oci://Other.example.com+insecure", "INPUT_REGISTRY_USERNAME": "robot", "INPUT_REGISTRY_PASSWORD": "secret"},
			[]credential.Login{{Host: "other.example.com", User: "robot", Token: "secret"}, own},
		},
	} {
		c.inputs["GITHUB_SERVER_URL"] = "https://git.example.com"
		_, published := w.pushTag("push", "v1.0.0", c.inputs)
		equal(t, published.Client.Logins, c.want)
	}
}
