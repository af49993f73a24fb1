package e2e

import (
	"archive/tar"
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
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/testing/githubtest"
	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
	"github.com/cuegate/cuegate/publish"
)

// Both releases go into one cluster, where their two Functions must get along.
func TestTagBecomesAReadyComposite(t *testing.T) {
	s := newPublishSite(t, harness.Actor, githubtest.Token)
	files := map[string]string{"apis/herald/.cuegate.yaml": "publish:\n  embed: true\n"}
	for name, text := range releasetest.WordyGreeter {
		files["apis/greeter/"+name] = text
		files["apis/herald/"+name] = strings.NewReplacer("greeter", "herald", "Greeter", "Herald").Replace(text)
	}
	repo := gittest.New(t)
	commit := repo.Commit(files)

	// pushTag returns the record, and the manifests, of the release that the Action makes.
	pushTag := func(tag string) (publish.Record, string) {
		repo.Git("tag", tag)
		result := harness.Act(t, harness.Job{
			GitHub: githubtest.New(t), Checkout: repo.ShallowClone(commit), Event: harness.Push("refs/tags/" + tag),
			With: map[string]string{"registry": s.prefix, "registry-username": harness.Actor, "registry-password": githubtest.Token},
			Env:  map[string]string{"CUE_REGISTRY": s.libraries.CUERegistry(), "CUE_CACHE_DIR": registrytest.CacheDir(t)},
		})
		if !result.Passed {
			t.Fatal(result.Log)
		}
		record, err := publish.ParseRecord(result.File(t, "record-file"))
		if err != nil {
			t.Fatal(err)
		}
		s.verify(t, 0, record.Configuration.Ref)
		return record, s.exits(t, 0, s.publishing(t, repo.Dir, tag, "--dry-run", "--pull-secret", "login"))
	}
	shared, sharedManifests := pushTag("apis/greeter/v0.1.0")
	embedded, embeddedManifests := pushTag("apis/herald/v0.1.0")
	repo.Commit(map[string]string{"apis/herald/greeting.cue": strings.Replace(files["apis/herald/greeting.cue"], "words.Greeting", `"\(words.Greeting) there"`, 1)})
	next := s.publish(t, repo.Dir, "apis/herald/v0.1.1")
	nextManifests := s.exits(t, 0, s.publishing(t, repo.Dir, "apis/herald/v0.1.1", "--pull-secret", "login"))

	x := harness.StartCrossplane(t)
	login, err := os.ReadFile(filepath.Join(s.login, "config.json"))
	if err != nil {
		t.Fatal(err)
	}
	x.Apply(t, fmt.Sprintf(`
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: crossplane-system}
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: %q}
---
apiVersion: pkg.crossplane.io/v1beta1
kind: ImageConfig
metadata: {name: login}
spec:
  matchImages: [{prefix: %q}]
  registry: {authentication: {pullSecretRef: {name: login}}}`, login, s.Host))

	// serve installs the Configuration alone, so that Crossplane itself finds and names the Function.
	// The printed manifests must then fit what it has made.
	serve := func(record publish.Record, manifests, kind, greeting string, env ...string) {
		x.Install(t, strings.ToLower(kind)+"s.example.com", record.Configuration.Ref)
		repository, _, _ := strings.Cut(record.Function.Pinned(), "@")
		functionName, err := xpkg.FunctionName(repository)
		if err != nil {
			t.Fatal(err)
		}
		installed, err := x.Get(t.Context(), xpkg.APIVersion, xpkg.KindFunction, "", functionName)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(manifests, "package: "+fieldpath.Text(installed.Object, "spec", "package")+"\n") {
			t.Errorf("Crossplane installed %v, but the manifests say:\n%s", installed.Object["spec"], manifests)
		}
		cmd := s.unpackFunction(t, record.Function)
		cmd.Env = env
		for _, object := range x.Apply(t, manifests) {
			fieldpath.Walk(object.Object, func(_ fieldpath.Path, value any) bool {
				if fieldpath.Text(value, "name") == "CUE_REGISTRY" {
					cmd.Env = append(cmd.Env, "CUE_REGISTRY="+fieldpath.Text(value, "value"))
				}
				return true
			})
		}
		x.Route(t, functionName, x.StartFunction(t, cmd))
		composite := x.Apply(t, fmt.Sprintf(`{apiVersion: example.com/v1alpha1, kind: %s, metadata: {name: %s, namespace: default}, spec: {times: 3}}`,
			kind, strings.ToLower(kind)))[0]
		harness.Eventually(t, "the greeting", func() error {
			if got := fieldpath.Text(x.Composed(t, x.AwaitReady(t, composite))["config"].Object, "data", "greeting"); got != greeting {
				return fmt.Errorf("the %s's is %q", kind, got)
			}
			return nil
		})
	}
	serve(shared, sharedManifests, "Greeter", "ahoy x3", "DOCKER_CONFIG="+s.login)
	s.libraries.Close()
	serve(embedded, embeddedManifests, "Herald", "ahoy x3", "CUE_REGISTRY=none")

	// Crossplane upgrades no dependency, so the next embedded release needs its manifests.
	x.Apply(t, nextManifests)
	serve(next, nextManifests, "Herald", "ahoy there x3", "CUE_REGISTRY=none")
}

// unpackFunction writes out the files of a pushed image, and returns its entry point there.
func (s *publishSite) unpackFunction(t *testing.T, function publish.Artifact) *exec.Cmd {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	platform := remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH})
	image, err := remote.Image(s.Ref(t, strings.TrimPrefix(function.Pinned(), s.Host+"/")), append(s.Direct(), platform)...)
	check(err)
	root := t.TempDir()
	for archive := tar.NewReader(mutate.Extract(image)); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		check(err)
		if header.Typeflag == tar.TypeReg {
			data, err := io.ReadAll(archive)
			path := filepath.Join(root, header.Name)
			check(errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, header.FileInfo().Mode())))
		}
	}
	config, err := image.ConfigFile()
	check(err)
	return exec.Command(filepath.Join(root, config.Config.Entrypoint[0]), config.Config.Entrypoint[1:]...)
}
