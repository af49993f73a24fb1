package e2e

import (
	"bytes"
	"debug/elf"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
	"github.com/cuegate/cuegate/publish"
)

// publishSite is a registry that demands a login, and an open one that holds the library.
type publishSite struct {
	*registrytest.Registry
	libraries *registrytest.Registry
	prefix    string
	login     string
}

func newPublishSite(t *testing.T, user, password string) *publishSite {
	s := &publishSite{
		Registry:  registrytest.New(t, registrytest.Options{User: user, Password: password, Tokens: true}),
		libraries: registrytest.New(t, registrytest.Options{}),
	}
	s.libraries.PushFiles(t, releasetest.Words, "v0.1.0")
	// Crossplane drops the underscore from the Function's name, and turns the dot into a dash.
	s.prefix, s.login = s.Host+"/my_org/apis.internal", s.DockerConfig(t)
	return s
}

// command returns a logged-in command with a cache of its own.
func (s *publishSite) command(t *testing.T, dir, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	cmd.Env = append(gittest.Environ(), "DOCKER_CONFIG="+s.login, "CUE_CONFIG_DIR="+t.TempDir(),
		"CUE_CACHE_DIR="+registrytest.CacheDir(t), "CUE_REGISTRY="+s.libraries.CUERegistry())
	return cmd
}

// exits runs a command, and returns its stdout.
func (*publishSite) exits(t *testing.T, want int, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		t.Fatal(err)
	}
	if got := cmd.ProcessState.ExitCode(); got != want {
		t.Fatalf("%v exited with %d, want %d\n%s%s", cmd.Args, got, want, stdout, &stderr)
	}
	return string(stdout)
}

func (s *publishSite) publishing(t *testing.T, dir, tag string, args ...string) *exec.Cmd {
	return s.command(t, dir, harness.Cuegate(t), append([]string{"publish", "--tag", tag, "--registry", s.prefix}, args...)...)
}

func (s *publishSite) publish(t *testing.T, dir, tag string, args ...string) publish.Record {
	t.Helper()
	record, err := publish.ParseRecord([]byte(s.exits(t, 0, s.publishing(t, dir, tag, append(args, "--format", "json")...))))
	if err != nil {
		t.Fatal(err)
	}
	return record
}

func (s *publishSite) verify(t *testing.T, want int, ref string) string {
	t.Helper()
	cmd := s.command(t, t.TempDir(), harness.Cuegate(t), "verify", ref)
	cmd.Env = append(cmd.Env, "CUE_REGISTRY=none")
	return s.exits(t, want, cmd)
}

func TestPublishIsReproducibleAndCUEFetchesIt(t *testing.T) {
	s := newPublishSite(t, "user", "password")
	planned := s.publish(t, releasetest.Write(t, releasetest.WordyGreeter), "v0.1.0", "--dry-run")
	pushed := s.publish(t, releasetest.Write(t, releasetest.WordyGreeter), "v0.1.0")
	if diff := cmp.Diff(planned, pushed); diff != "" {
		t.Errorf("two folders give different releases:\n%s", diff)
	}
	s.verify(t, 0, pushed.Configuration.Ref)

	user := releasetest.Write(t, releasetest.Files{
		"cue.mod/module.cue": releasetest.ModuleFile("example.com/user@v0", "self"),
		"user.cue":           "package user\n\nimport \"example.com/greeter@v0\"\n\nkind: greeter.#API.kind\n",
	})
	cue := func(args ...string) string {
		cmd := s.command(t, user, "cue", args...)
		cmd.Env = append(cmd.Env, "CUE_REGISTRY=example.com/words="+s.libraries.CUERegistry()+","+s.prefix)
		return s.exits(t, 0, cmd)
	}
	cue("mod", "tidy")
	if got := cue("export", "--expression", "kind", "--out", "text"); got != "Greeter\n" {
		t.Errorf("cue reads %q from the published module", got)
	}
}

func TestPublishPacksAGitModuleAsCUEDoes(t *testing.T) {
	s := newPublishSite(t, "user", "password")
	files := map[string]string{"LICENSE": "terms\n"}
	for name, text := range releasetest.Greeter.With(releasetest.Files{"cue.mod/module.cue": releasetest.ModuleFile("example.com/greeter@v0", "git")}) {
		files["apis/greeter/"+name] = text
	}
	repo := gittest.New(t)
	repo.Commit(files)
	ours := s.publish(t, repo.Dir, "apis/greeter/v0.1.0", "--function-binary", releasetest.ELF(t, elf.EM_X86_64))
	theirs := s.exits(t, 0, s.command(t, filepath.Join(repo.Dir, "apis", "greeter"), "cue", "mod", "publish", "--json", "v0.1.0"))
	if !strings.Contains(theirs, ours.Module.Digest) {
		t.Errorf("our digest is %s, and cue gives:\n%s", ours.Module.Digest, theirs)
	}
}

// Package release fails the registry at each request. This kills the process itself, at each manifest that it writes.
func TestPublishCompletesAfterBeingKilled(t *testing.T) {
	dir, binary := releasetest.Write(t, releasetest.Greeter), releasetest.ELF(t, elf.EM_X86_64)
	writesManifest := func(r *http.Request) bool {
		return r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/manifests/")
	}
	for written := 0; ; written++ {
		s := newPublishSite(t, "user", "password")
		cmd := s.publishing(t, dir, "v0.1.0", "--function-binary", binary)
		process := make(chan *os.Process, 1)
		s.SetFault(registrytest.When(writesManifest, registrytest.After(written, registrytest.Times(1, func(http.ResponseWriter, *http.Request) bool {
			return (<-process).Kill() == nil
		}))))
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		process <- cmd.Process
		if cmd.Wait() == nil {
			t.Logf("a publish writes %d manifests", written)
			return
		}
		if cmd.ProcessState.Exited() {
			t.Fatalf("it failed by itself: %v", cmd.ProcessState)
		}
		s.SetFault(nil)
		const configuration = "my_org/apis.internal/example.com/greeter/configuration:v0.1.0"
		if _, err := remote.Get(s.Ref(t, configuration), s.Direct()...); err == nil {
			s.verify(t, 0, s.Host+"/"+configuration)
		}
		s.verify(t, 0, s.publish(t, dir, "v0.1.0", "--function-binary", binary).Configuration.Ref)
	}
}

func TestVerifyFailsOnEachSwappedTag(t *testing.T) {
	s := newPublishSite(t, "user", "password")
	first := s.publish(t, releasetest.Write(t, releasetest.Greeter), "v0.1.0", "--function-binary", releasetest.ELF(t, elf.EM_X86_64), "--embed")
	other := releasetest.Greeter.With(releasetest.Files{"README.md": "Greets.\n"})
	second := s.publish(t, releasetest.Write(t, other), "v0.1.1", "--function-binary", releasetest.ELF(t, elf.EM_X86_64), "--embed")
	point := func(tag, at string) {
		descriptor, err := remote.Get(s.Ref(t, strings.TrimPrefix(at, s.Host+"/")), s.Direct()...)
		if err == nil {
			err = remote.Put(s.Ref(t, strings.TrimPrefix(tag, s.Host+"/")), descriptor, s.Direct()...)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, swap := range [][2]publish.Artifact{
		{first.Module.Artifact, second.Module.Artifact}, {first.Function, second.Function}, {first.Configuration, second.Configuration},
	} {
		point(swap[0].Ref, swap[1].Pinned())
		if out := s.verify(t, 1, first.Configuration.Ref); !strings.Contains(out, swap[0].Ref) {
			t.Errorf("verify does not name %s:\n%s", swap[0].Ref, out)
		}
		point(swap[0].Ref, swap[0].Pinned())
		s.verify(t, 0, first.Configuration.Ref)
	}
}
