package e2e

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/e2e/podman"
	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/lint"
)

// containerSite is a machine with a registry and a Podman of its own. Its PATH has git and that Podman
// alone, so cuegate finds no other engine.
type containerSite struct {
	*testing.T
	registry *registrytest.Registry
	store    podman.Store
	bin      string
	env      []string
}

func newContainerSite(t *testing.T) *containerSite {
	if err := podman.Usable(); errors.Is(err, podman.ErrNotRoot) {
		t.Skip(err)
	} else if err != nil {
		t.Fatalf("%v; .ci/run installs it", err)
	}
	s := &containerSite{T: t, registry: registrytest.New(t, registrytest.Options{}), bin: t.TempDir()}
	var err error
	s.store, err = podman.NewStore()
	s.check(err)
	t.Cleanup(func() { s.check(s.store.Remove()) })
	s.install("git", "git")
	s.install("podman", s.store.Command()...)
	s.env = []string{"PATH=" + s.bin, "HOME=" + t.TempDir(), "CUE_REGISTRY=none", "GITHUB_TOKEN=not-for-functions", "FTP_PROXY=not-for-functions"}
	return s
}

func (s *containerSite) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// install puts a command on the site's PATH. It notes each call in a file beside it.
func (s *containerSite) install(name string, command ...string) {
	script := fmt.Sprintf("#!/bin/sh\necho \"$1\" >>\"$0.log\"\nPATH='%s' exec '%s' \"$@\"\n", os.Getenv("PATH"), strings.Join(command, "' '"))
	s.check(os.WriteFile(filepath.Join(s.bin, name), []byte(script), 0o755))
}

// started counts the containers that an engine was told to run.
func (s *containerSite) started(engine string) int {
	log, _ := os.ReadFile(filepath.Join(s.bin, engine+".log")) // there is none before the first call
	return bytes.Count(log, []byte("run\n"))
}

// containers returns the state of each one that exists.
func (s *containerSite) containers() string {
	s.Helper()
	list, err := s.store.Run("ps", "--all", "--format", "json")
	s.check(err)
	var containers []struct{ State string }
	s.check(json.Unmarshal([]byte(list), &containers))
	var states []string
	for _, container := range containers {
		states = append(states, container.State)
	}
	return strings.Join(states, " ")
}

func (s *containerSite) awaitContainers(states string) {
	s.Helper()
	harness.Eventually(s.T, fmt.Sprintf("the containers to be %q", states), func() error {
		if got := s.containers(); got != states {
			return fmt.Errorf("they are %q", got)
		}
		return nil
	})
}

// push packs a program into an image, and returns its repository.
func (s *containerSite) push(program, name string) string {
	s.Helper()
	content, err := os.ReadFile(program)
	s.check(err)
	s.check(remote.Write(s.registry.Ref(s.T, name+":v1.0.0"), s.imageOf(content), s.registry.Direct()...))
	return s.registry.Host + "/" + name
}

func (s *containerSite) imageOf(program []byte) v1.Image {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	s.check(writer.WriteHeader(&tar.Header{Name: "function", Mode: 0o755, Size: int64(len(program))}))
	_, err := writer.Write(program)
	s.check(errors.Join(err, writer.Close()))
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	layer, err := tarball.LayerFromOpener(open, tarball.WithCompressedCaching)
	s.check(err)
	config := v1.Config{Entrypoint: []string{"/function"}, Env: []string{"OWN=yes"}}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: runtime.GOARCH, Config: config, RootFS: v1.RootFS{Type: "layers"}})
	s.check(err)
	image, err = mutate.AppendLayers(image, layer)
	s.check(err)
	return image
}

func (s *containerSite) command(repo *gittest.Repo, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), harness.Cuegate(s.T), args...)
	cmd.Dir = repo.Dir
	cmd.Env = s.env
	return cmd
}

// report runs a check. No container may be left when it returns.
func (s *containerSite) report(repo *gittest.Repo, args ...string) lint.Report {
	s.Helper()
	var stderr bytes.Buffer
	cmd := s.command(repo, append([]string{"check", "--format", "json"}, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil && cmd.ProcessState.ExitCode() != 1 {
		s.Fatalf("%v: %s%s", err, out, &stderr)
	}
	var report lint.Report
	s.check(json.Unmarshal(out, &report))
	if left := s.containers(); left != "" {
		s.Errorf("containers are left: %s", left)
	}
	return report
}
