package cli

import (
	"debug/elf"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
	"github.com/cuegate/cuegate/publish"
)

// releaseSite is a registry to publish to, with a stand-in for the function's binary.
type releaseSite struct {
	*registrytest.Registry
	t   *testing.T
	env []string
}

func newReleaseSite(t *testing.T) *releaseSite {
	t.Parallel()
	s := &releaseSite{Registry: registrytest.New(t, registrytest.Options{}), t: t}
	s.env = []string{"CUEGATE_FUNCTION_BINARY=" + releasetest.ELF(t, elf.EM_X86_64)}
	return s
}

// run runs a command in a new folder with the files. A refusal must come before any write.
func (s *releaseSite) run(files releasetest.Files, code int, args ...string) outcome {
	s.t.Helper()
	before := len(s.Requests())
	got := cuegate(s.t, releasetest.Write(s.t, files), s.env, args...)
	if got.code != code {
		s.t.Fatalf("%q exited with %d, want %d\n%s%s", args, got.code, code, got.stdout, got.stderr)
	}
	for _, request := range s.Requests()[before:] {
		if method, _, _ := strings.Cut(request, " "); (code != 0 || slices.Contains(args, "--dry-run")) && method != "GET" && method != "HEAD" {
			s.t.Errorf("%q sent %s", args, request)
		}
	}
	return got
}

func (s *releaseSite) publish(files releasetest.Files, code int, tag string, args ...string) outcome {
	s.t.Helper()
	return s.run(files, code, append([]string{"publish", "--tag", tag, "--registry", s.Host + "/acme"}, args...)...)
}

func (s *releaseSite) says(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func (s *releaseSite) record(got outcome) publish.Record {
	s.t.Helper()
	record, err := publish.ParseRecord([]byte(got.stdout))
	if err != nil {
		s.t.Fatal(err)
	}
	return record
}

// greeterWith returns the greeter with each old text, in any file, replaced by the new one after it.
func greeterWith(oldNew ...string) releasetest.Files {
	files := releasetest.Files{}
	for name, text := range releasetest.Greeter {
		files[name] = strings.NewReplacer(oldNew...).Replace(text)
	}
	return files
}

func TestPublishAndVerify(t *testing.T) {
	s := newReleaseSite(t)
	module := greeterWith("\tresources: config: {", `	resources: quota: {
		ready: "Ready"
		object: {apiVersion: "v1", kind: "ResourceQuota", metadata: name: "quota"}
	}
	resources: config: {`)
	planned := s.publish(module, 0, "v0.1.0", "--dry-run", "--format", "json")
	first := s.publish(module, 0, "v0.1.0")
	s.says(first.stdout, "kind: ClusterRole", "- resourcequotas", "kind: DeploymentRuntimeConfig", "kind: Function\n", "kind: Configuration\n")
	s.says(first.stderr, "PASS", "pushed module", "pushed function", "pushed Configuration")
	again := s.publish(module, 0, "v0.1.0", "--format", "json")
	s.says(again.stderr, "reused module", "reused function", "reused Configuration", first.stdout)
	if planned.stdout != again.stdout {
		t.Errorf("the dry run gave\n%s\nand the release is\n%s", planned.stdout, again.stdout)
	}
	configuration := s.record(again).Configuration
	s.says(s.run(nil, 0, "verify", configuration.Ref).stdout, "ok     xrd\n", "PASS "+configuration.Pinned())
	s.says(s.run(nil, 0, "verify", configuration.Pinned(), "--format", "json").stdout, `"subject": "module"`)
	s.says(s.run(nil, 1, "verify", s.record(again).Function.Ref).stdout, "FAULT  configuration")

	s.says(s.publish(module.With(releasetest.Files{"README": ""}), 1, "v0.1.0").stderr, "README (added)")
	s.Close()
	s.says(s.run(nil, 2, "verify", configuration.Ref).stderr, "not available")
}

func TestPublishRefusesAFaultyModule(t *testing.T) {
	s := newReleaseSite(t)
	s.says(s.publish(greeterWith(`" x2$"`, `" x3$"`), 1, "v0.1.0").stderr, "tests/basic.txtar:7:", "rejected")
	s.says(s.publish(releasetest.Greeter.With(releasetest.Files{"api.cue": "package greeter\n#API: {\n#Spec: {"}), 1, "v0.1.0").stderr, "api.cue:3:")
	s.says(s.publish(releasetest.Greeter, 1, "v1.0.0").stderr, "major version v0")
	leaky := releasetest.Greeter.With(releasetest.Files{"prod.env": "A=b\n"})
	s.says(s.publish(leaky, 1, "v0.1.0").stderr, "cuegate: prod.env: rejected")
	s.publish(leaky.With(releasetest.Files{".cuegate.yaml": "publish: {allowFiles: [prod.env]}\n"}), 0, "v0.1.0")
}

func TestPublishUsage(t *testing.T) {
	s := newReleaseSite(t)
	for want, args := range map[string][]string{
		"--tag v1.2.3":         {"publish"},
		"no registry":          {"publish", "--tag", "v0.1.0"},
		"is not a version":     {"publish", "--tag", "0.1"},
		"web does not exist":   {"publish", "--tag", "v0.1.0", "web"},
		"HOST/PREFIX":          {"publish", "--tag", "v0.1.0", "--registry", "http://" + s.Host},
		"KEY=VALUE":            {"publish", "--tag", "v0.1.0", "--metadata", "a"},
		"choose one of":        {"publish", "--tag", "v0.1.0", "--registry", s.Host, "--embed", "--function-ref", s.Host + "/f:v1.0.0"},
		"with neither":         {"publish", "--tag", "v0.1.0", "--registry", s.Host, "--pin-function", "--function-version", ">=v1.0.0"},
		"holds none":           {"publish", "--tag", "tests/v0.1.0"},
		"name a Function":      {"publish", "--tag", "v0.1.0", "--registry", s.Host, "--function-name", "A"},
		"name for a Secret":    {"publish", "--tag", "v0.1.0", "--registry", s.Host, "--pull-secret", "A"},
		"not an OCI reference": {"publish", "--tag", "v0.1.0", "--registry", s.Host, "--function-tag", "a b"},
		"--output":             {"publish-function"},
		"GITHUB_EVENT_NAME":    {"action"},
	} {
		s.says(s.run(releasetest.Greeter, 2, args...).stderr, want)
	}
}

func TestPublishSelectsTheTagsModule(t *testing.T) {
	s := newReleaseSite(t)
	files := greeterWith()
	for name, text := range greeterWith("greeter", "herald", "Greeter", "Herald") {
		files["apis/herald/"+name] = text
	}
	for name, text := range greeterWith("greeter", "Broken", "Greeter", "Broken") {
		files["apis/broken/"+name] = text
	}
	for tag, want := range map[string]string{"v0.1.0": "example.com/greeter@v0.1.0", "apis/herald/v0.1.0": "example.com/herald@v0.1.0", "herald/v0.1.1": "example.com/herald@v0.1.1"} {
		if got := s.record(s.publish(files, 0, tag, "--format", "json")).Module.Name; got != want {
			t.Errorf("%s published %s", tag, got)
		}
	}
	s.says(s.publish(files, 2, "apis/other/v0.1.0").stderr, "apis/herald/v0.1.0")
}

func TestPublishWarnsWhereTheCheckoutIsNotTheTag(t *testing.T) {
	s, repo := newReleaseSite(t), gittest.New(t)
	warnings := func() string {
		got := cuegate(t, repo.Dir, s.env, "publish", "--tag", "v0.1.0", "--registry", s.Host, "--dry-run")
		_, warning, _ := strings.Cut(got.stderr, "warning: ")
		return warning
	}
	repo.Commit(releasetest.Greeter)
	repo.Git("tag", "--annotate", "--message=First", "v0.1.0")
	if got := warnings(); got != "" {
		t.Error(got)
	}
	repo.Write(map[string]string{"README": ""})
	s.says(warnings(), "has changes")
	later := repo.Commit(nil)
	s.says(warnings(), "git's tag v0.1.0 is commit", later[:12])
}

func TestPublishTakesCuefnsArguments(t *testing.T) {
	s := newReleaseSite(t)
	s.env = append(s.env, "CUE_REGISTRY="+s.Host+"/modules+insecure")
	args := func(tag string, more ...string) []string {
		return append([]string{"publish", "example.com/greeter@v0.1.0", "--package", s.Host + "/packages/greeter:" + tag}, more...)
	}
	s.says(s.run(releasetest.Greeter, 1, args("a", "--dir", ".")...).stderr, "--publish-module")
	s.says(s.run(releasetest.Greeter, 0, args("a", "--dir", ".", "--publish-module", "--metadata", "a=b", "--insecure")...).stdout,
		"published module example.com/greeter@v0.1.0@sha256:", "\npushed "+s.Host+"/packages/greeter@sha256:")
	s.says(s.run(nil, 0, args("b", "--environment-config", "prod")...).stderr, "name: greeters-configuration")
	s.run(nil, 0, "verify", s.Host+"/packages/greeter:b")
}

func TestPublishFunction(t *testing.T) {
	s := newReleaseSite(t)
	ref, file := s.Host+"/function:v1.0.0", filepath.Join(t.TempDir(), "function.xpkg")
	s.says(s.run(nil, 0, "publish-function", "--output", file).stdout, "wrote "+file)
	image, err := tarball.ImageFromPath(file, nil)
	if err != nil {
		t.Fatal(err)
	}
	stream, err := xpkg.Read(image)
	if err != nil {
		t.Fatal(err)
	}
	s.says(string(stream), "kind: Function\n", "group: cuefn.meigma.io\n")

	s.says(s.run(nil, 0, "publish-function", "--package", ref).stdout, "pushed "+s.Host+"/function@sha256:")
	s.says(s.run(nil, 1, "publish-function", "--package", ref, "--name", "other").stderr, "other content")
	s.env = nil
	s.says(s.publish(releasetest.Greeter, 2, "v0.1.0").stderr, "--function-binary")
	if got := s.record(s.publish(releasetest.Greeter, 0, "v0.1.0", "--function-ref", ref, "--format", "json")).Function.Ref; got != ref {
		t.Errorf("the release uses %s", got)
	}
}
